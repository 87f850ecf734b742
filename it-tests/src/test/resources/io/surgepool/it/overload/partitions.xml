<Server port="-1">
  <Listener className="io.surgepool.tomcat.SurgeListener"/>
  <Service name="Catalina">
    <Executor className="io.surgepool.tomcat.SharedExecutor" name="web" namePrefix="web-" maxThreads="10"
              routeIsolation="false" adaptiveLimit="false"/>
    <Executor className="io.surgepool.tomcat.Partition" name="admin" pool="web" reservedThreads="2" maxThreads="6"/>
    <Connector address="127.0.0.1" port="0" executor="web"/>
    <Connector address="127.0.0.1" port="0" executor="admin">
      <UpgradeProtocol className="org.apache.coyote.http2.Http2Protocol"/>
    </Connector>
    <Connector address="127.0.0.1" port="0" executor="wbe"/>
    <Engine name="Catalina" defaultHost="localhost">
      <Host name="localhost" appBase="webapps" autoDeploy="false"/>
    </Engine>
  </Service>
</Server>
