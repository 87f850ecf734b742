<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>io.surgepool</groupId>
  <artifactId>surgepool-parent</artifactId>
  <version>0.2.0</version>
  <packaging>pom</packaging>

  <name>Surgepool</name>
  <description>A thread pool for Tomcat that grows first, shrinks again, shows queue time and survives overload.</description>

  <modules>
    <module>executor-core</module>

    <module>servlet-adapter</module>
    <module>monitoring-webapp</module>

    <module>spring-boot-starter</module>
    <module>spring-boot-tests</module>

    <module>embedded-demo</module>

    <module>it-tests</module>

    <module>benchmarks</module>
  </modules>

  <properties>
    <maven.compiler.release>25</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <project.build.outputTimestamp>2027-01-08T00:00:00Z</project.build.outputTimestamp>

    <!-- Modules that are not published turn the first two on. The others get their name from a profile below. -->
    <maven.install.skip>false</maven.install.skip>
    <maven.deploy.skip>false</maven.deploy.skip>
    <maven.source.skip>${maven.install.skip}</maven.source.skip>
    <maven.javadoc.skip>${maven.install.skip}</maven.javadoc.skip>
    <module.name>io.surgepool.unpublished</module.name>

    <!-- The line that tests, demo and benchmarks run on. The tomcat10 profile switches to Tomcat 10.1 and Boot 3.5. -->
    <tomcat.version>11.0.29</tomcat.version>
    <tomcat.distribution.version>11.0.24</tomcat.distribution.version>
    <boot.version>4.2.0</boot.version>
    <micrometer.version>1.18.0</micrometer.version>
    <archunit.version>1.5.1</archunit.version>

    <test.excludedGroups>external</test.excludedGroups>

    <!-- ReferenceEquality is off because tasks, threads and class loaders are compared by identity throughout. -->
    <errorprone.main>-Xplugin:ErrorProne -XepDisableWarningsInGeneratedCode -XepExcludedPaths:.*/target/generated-.* -Xep:ReferenceEquality:OFF -Xep:NullAway:ERROR -XepOpt:NullAway:OnlyNullMarked=true -XepOpt:NullAway:JSpecifyMode=true</errorprone.main>
    <errorprone.test>-Xplugin:ErrorProne -XepDisableWarningsInGeneratedCode -XepExcludedPaths:.*/target/generated-.* -Xep:ReferenceEquality:OFF -Xep:NullAway:OFF -XepOpt:NullAway:OnlyNullMarked=true</errorprone.test>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>org.junit</groupId>
        <artifactId>junit-bom</artifactId>
        <version>6.1.3</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>org.jspecify</groupId>
      <artifactId>jspecify</artifactId>
      <version>1.0.1</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.assertj</groupId>
      <artifactId>assertj-core</artifactId>
      <version>3.27.7</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
      <version>4.4.0</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-compiler-plugin</artifactId>
          <version>3.16.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-resources-plugin</artifactId>
          <version>3.5.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-surefire-plugin</artifactId>
          <version>3.6.1</version>
          <configuration>
            <redirectTestOutputToFile>true</redirectTestOutputToFile>
            <excludedGroups>${test.excludedGroups}</excludedGroups>
            <forkedProcessTimeoutInSeconds>1200</forkedProcessTimeoutInSeconds>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-jar-plugin</artifactId>
          <version>3.5.1</version>
          <configuration>
            <archive>
              <manifest>
                <addDefaultImplementationEntries>true</addDefaultImplementationEntries>
              </manifest>
              <manifestEntries>
                <Automatic-Module-Name>${module.name}</Automatic-Module-Name>
              </manifestEntries>
            </archive>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-shade-plugin</artifactId>
          <version>3.6.2</version>
        </plugin>
        <plugin>
          <artifactId>maven-dependency-plugin</artifactId>
          <version>3.11.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-install-plugin</artifactId>
          <version>3.2.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-deploy-plugin</artifactId>
          <version>3.2.0</version>
        </plugin>
        <plugin>
          <groupId>org.codehaus.mojo</groupId>
          <artifactId>exec-maven-plugin</artifactId>
          <version>3.7.0</version>
        </plugin>
      </plugins>
    </pluginManagement>
    <plugins>
      <plugin>
        <artifactId>maven-enforcer-plugin</artifactId>
        <version>3.7.0</version>
        <executions>
          <execution>
            <goals>
              <goal>enforce</goal>
            </goals>
            <configuration>
              <rules>
                <requireJavaVersion>
                  <version>[25,)</version>
                </requireJavaVersion>
                <requireMavenVersion>
                  <version>[3.10,)</version>
                </requireMavenVersion>
              </rules>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>tomcat10</id>
      <properties>
        <tomcat.version>10.1.59</tomcat.version>
        <tomcat.distribution.version>10.1.59</tomcat.distribution.version>
        <boot.version>3.5.16</boot.version>
      </properties>
    </profile>

    <!-- Adds the tests tagged "external", which need nginx or Prometheus on the PATH. -->
    <profile>
      <id>external</id>
      <properties>
        <test.excludedGroups/>
      </properties>
    </profile>

    <!-- A published jar's module is named after its top package. -->
    <profile>
      <id>core-module</id>
      <activation>
        <file>
          <exists>${basedir}/src/main/java/io/surgepool/package-info.java</exists>
        </file>
      </activation>
      <properties>
        <module.name>io.surgepool</module.name>
      </properties>
    </profile>
    <profile>
      <id>tomcat-module</id>
      <activation>
        <file>
          <exists>${basedir}/src/main/java/io/surgepool/tomcat/package-info.java</exists>
        </file>
      </activation>
      <properties>
        <module.name>io.surgepool.tomcat</module.name>
      </properties>
    </profile>
    <profile>
      <id>spring-module</id>
      <activation>
        <file>
          <exists>${basedir}/src/main/java/io/surgepool/spring/package-info.java</exists>
        </file>
      </activation>
      <properties>
        <module.name>io.surgepool.spring</module.name>
      </properties>
    </profile>

    <!-- Sources and Javadoc for the published jars. -Dquick leaves them out. -->
    <profile>
      <id>attachments</id>
      <activation>
        <property>
          <name>!quick</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-source-plugin</artifactId>
            <version>3.4.0</version>
            <executions>
              <execution>
                <goals>
                  <goal>jar-no-fork</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-javadoc-plugin</artifactId>
            <version>3.12.0</version>
            <configuration>
              <doclint>none</doclint>
              <legacyMode>true</legacyMode>
              <notimestamp>true</notimestamp>
              <quiet>true</quiet>
            </configuration>
            <executions>
              <execution>
                <goals>
                  <goal>jar</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>

    <!-- concurrency-tests/run turns it on. -->
    <profile>
      <id>concurrency</id>
      <modules>
        <module>concurrency-tests</module>
      </modules>
    </profile>

    <!-- Formatter, Error Prone and NullAway. -Dquick leaves them out. -->
    <profile>
      <id>checks</id>
      <activation>
        <property>
          <name>!quick</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-compiler-plugin</artifactId>
            <configuration>
              <failOnWarning>true</failOnWarning>
              <annotationProcessorPaths>
                <path>
                  <groupId>com.google.errorprone</groupId>
                  <artifactId>error_prone_core</artifactId>
                  <version>2.53.0</version>
                </path>
                <path>
                  <groupId>com.uber.nullaway</groupId>
                  <artifactId>nullaway</artifactId>
                  <version>0.14.4</version>
                </path>
              </annotationProcessorPaths>
            </configuration>
            <executions>
              <execution>
                <id>default-compile</id>
                <configuration>
                  <compilerArgs>
                    <arg>-XDcompilePolicy=simple</arg>
                    <arg>--should-stop=ifError=FLOW</arg>
                    <arg>${errorprone.main}</arg>
                  </compilerArgs>
                </configuration>
              </execution>
              <execution>
                <id>default-testCompile</id>
                <configuration>
                  <compilerArgs>
                    <arg>-XDcompilePolicy=simple</arg>
                    <arg>--should-stop=ifError=FLOW</arg>
                    <arg>${errorprone.test}</arg>
                  </compilerArgs>
                </configuration>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <groupId>com.diffplug.spotless</groupId>
            <artifactId>spotless-maven-plugin</artifactId>
            <version>3.11.0</version>
            <configuration>
              <java>
                <includes>
                  <include>src/*/java/**/*.java</include>
                </includes>
                <palantirJavaFormat>
                  <version>2.103.0</version>
                </palantirJavaFormat>
              </java>
            </configuration>
            <executions>
              <execution>
                <phase>verify</phase>
                <goals>
                  <goal>check</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
