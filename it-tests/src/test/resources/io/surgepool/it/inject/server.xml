<Server port="-1">
  <Listener className="io.surgepool.tomcat.SurgeListener"/>
  <Service name="Catalina">
    <Executor className="io.surgepool.tomcat.SharedExecutor" name="web" namePrefix="web-" maxThreads="8"/>
    <Executor className="io.surgepool.tomcat.Partition" name="jobs" pool="web" reservedThreads="1" maxThreads="2"/>
    <Executor className="io.surgepool.tomcat.SharedExecutor" name="mail" namePrefix="mail-" maxThreads="1"/>
    <Connector address="127.0.0.1" port="0" executor="web"/>
    <Engine name="Catalina" defaultHost="localhost">
      <Host name="localhost" appBase="webapps" autoDeploy="false"/>
    </Engine>
  </Service>
</Server>
