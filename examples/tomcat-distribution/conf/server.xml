<?xml version="1.0" encoding="UTF-8"?>
<!-- Needs servlet-adapter/target/surgepool-tomcat.jar in Tomcat's lib directory. -->
<Server port="-1">
  <Listener className="io.surgepool.tomcat.SurgeListener"/>
  <Service name="Catalina">
    <Executor className="io.surgepool.tomcat.SharedExecutor" name="web" maxThreads="200"/>
    <Connector port="8080" executor="web"/>
    <Engine name="Catalina" defaultHost="localhost">
      <Host name="localhost" appBase="webapps"/>
    </Engine>
  </Service>
</Server>
