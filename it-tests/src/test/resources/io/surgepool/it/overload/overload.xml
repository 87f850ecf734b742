<Server port="-1">
  <Listener className="io.surgepool.tomcat.SurgeListener"/>
  <Service name="Catalina">
    <Executor className="io.surgepool.tomcat.SharedExecutor" name="web" namePrefix="web-" maxThreads="2"
              routeIsolation="false" adaptiveLimit="false"
              neverShed="/shop/health, /shop/probes/*, /shop/hang"/>
    <Connector address="127.0.0.1" port="0" executor="web" acceptCount="1000">
      <UpgradeProtocol className="org.apache.coyote.http2.Http2Protocol"/>
    </Connector>
    <Connector address="127.0.0.1" port="0" executor="web" useAsyncIO="false">
      <UpgradeProtocol className="org.apache.coyote.http2.Http2Protocol" readTimeout="120000"/>
    </Connector>
    <Connector address="127.0.0.1" port="0" executor="web" protocol="AJP/1.3" secretRequired="false"/>
    <!-- On these two, a client that does not read soon blocks the server's writes, with no timeout in reach. -->
    <Connector address="127.0.0.1" port="0" executor="web" socket.txBufSize="2048">
      <UpgradeProtocol className="org.apache.coyote.http2.Http2Protocol" overheadCountFactor="0" writeTimeout="120000"/>
    </Connector>
    <Connector address="127.0.0.1" port="0" executor="web" socket.txBufSize="2048" useAsyncIO="false">
      <UpgradeProtocol className="org.apache.coyote.http2.Http2Protocol" overheadCountFactor="0" writeTimeout="120000"/>
    </Connector>
    <Engine name="Catalina" defaultHost="localhost">
      <Host name="localhost" appBase="webapps" autoDeploy="false">
        <Valve className="org.apache.catalina.valves.AccessLogValve" prefix="access" rotatable="false" buffered="false"
               pattern="%h %t &quot;%r&quot; %s %b %{ms}T %{io.surgepool.queueWaitMillis}r"/>
      </Host>
    </Engine>
  </Service>
</Server>
