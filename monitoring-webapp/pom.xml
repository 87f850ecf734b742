<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.surgepool</groupId>
    <artifactId>surgepool-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>surgepool-monitoring-webapp</artifactId>
  <packaging>war</packaging>
  <name>Surgepool monitoring web application</name>

  <properties>
    <maven.install.skip>true</maven.install.skip>
    <maven.deploy.skip>true</maven.deploy.skip>
  </properties>

  <dependencies>
    <!-- In Tomcat's lib directory. -->
    <dependency>
      <groupId>io.surgepool</groupId>
      <artifactId>surgepool-servlet-adapter</artifactId>
      <version>${project.version}</version>
      <scope>provided</scope>
    </dependency>
    <!-- The oldest supported Tomcat, so that the WAR uses nothing newer. -->
    <dependency>
      <groupId>org.apache.tomcat.embed</groupId>
      <artifactId>tomcat-embed-core</artifactId>
      <version>10.1.0</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>io.micrometer</groupId>
      <artifactId>micrometer-registry-prometheus</artifactId>
      <version>${micrometer.version}</version>
    </dependency>
  </dependencies>

  <build>
    <finalName>surgepool</finalName>
    <plugins>
      <plugin>
        <artifactId>maven-war-plugin</artifactId>
        <version>3.5.1</version>
        <configuration>
          <outdatedCheckPath>/</outdatedCheckPath>
          <!-- The binder must be loaded by the class loader that has Micrometer, so the WAR has a copy of that one package. -->
          <webResources>
            <resource>
              <directory>../executor-core/target/classes/io/surgepool/micrometer</directory>
              <targetPath>WEB-INF/classes/io/surgepool/micrometer</targetPath>
            </resource>
          </webResources>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
