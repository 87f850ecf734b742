<?xml version="1.0" encoding="UTF-8"?>
<Server port="-1">
  <Listener className="io.surgepool.tomcat.SurgeListener"/>

  <Service name="Stock">
    <Executor name="web" namePrefix="stock-"/>
    <Connector address="127.0.0.1" port="0" executor="web" acceptCount="1000"/>
    <Engine name="Stock" defaultHost="localhost">
      <Host name="localhost" autoDeploy="false"/>
    </Engine>
  </Service>

  <!-- The same configuration, except for className. -->
  <Service name="Surgepool">
    <Executor className="io.surgepool.tomcat.SharedExecutor" name="web" namePrefix="surgepool-"/>
    <Connector address="127.0.0.1" port="0" executor="web" acceptCount="1000"/>
    <Engine name="Surgepool" defaultHost="localhost">
      <Host name="localhost" autoDeploy="false"/>
    </Engine>
  </Service>

  <!-- The pages have their own executor, so that they use no thread of the two under test. -->
  <Service name="Pages">
    <Executor name="pages" namePrefix="pages-" maxThreads="8" minSpareThreads="2"/>
    <Connector address="127.0.0.1" port="${demo.port}" executor="pages" bindOnInit="false" throwOnFailure="true"/>
    <Engine name="Pages" defaultHost="localhost">
      <Host name="localhost" autoDeploy="false"/>
    </Engine>
  </Service>
</Server>
