<Server port="-1">
  <Service name="Catalina">
    <Executor className="io.surgepool.tomcat.SharedExecutor" name="web" maxThreads="2"/>
    <Executor name="stock" maxThreads="2" minSpareThreads="2"/>
    <Connector address="127.0.0.1" port="0" executor="web">
      <UpgradeProtocol className="org.apache.coyote.http2.Http2Protocol"/>
    </Connector>
    <Connector address="127.0.0.1" port="0" executor="web" useAsyncIO="false">
      <UpgradeProtocol className="org.apache.coyote.http2.Http2Protocol"/>
    </Connector>
    <Connector address="127.0.0.1" port="0" executor="stock">
      <UpgradeProtocol className="org.apache.coyote.http2.Http2Protocol"/>
    </Connector>
    <Connector address="127.0.0.1" port="0" executor="stock" useAsyncIO="false">
      <UpgradeProtocol className="org.apache.coyote.http2.Http2Protocol"/>
    </Connector>
    <Engine name="Catalina" defaultHost="localhost">
      <Host name="localhost" appBase="webapps" autoDeploy="false"/>
    </Engine>
  </Service>
</Server>
