<Server port="-1">
  <Service name="Catalina">
    <Executor className="io.surgepool.tomcat.SharedExecutor" name="web" namePrefix="web-" maxThreads="8" minSpareThreads="2"/>
    <Connector address="127.0.0.1" port="0" executor="web"/>
    <Connector address="127.0.0.1" port="0" executor="web" protocol="org.apache.coyote.http11.Http11Nio2Protocol"/>
    <Engine name="Catalina" defaultHost="localhost">
      <Host name="localhost" appBase="webapps" autoDeploy="false"/>
    </Engine>
  </Service>
</Server>
