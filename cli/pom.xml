<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.fairlead</groupId>
    <artifactId>fairlead-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>fairlead-cli</artifactId>
  <description>The fairlead command.</description>

  <properties>
    <launcher.name>fairlead</launcher.name>
    <launcher.main>fairlead.cli.CliMain</launcher.main>
    <!-- Most commands end before compiling a method would pay, so the compiler waits longer. -->
    <launcher.flags>-XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:CompileThresholdScaling=8 -XX:-UsePerfData -Xlog:disable</launcher.flags>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.fairlead</groupId>
      <artifactId>fairlead-runtime</artifactId>
    </dependency>
    <!-- The tar streams of cp. -->
    <dependency>
      <groupId>org.apache.commons</groupId>
      <artifactId>commons-compress</artifactId>
    </dependency>
    <dependency>
      <groupId>io.fabric8</groupId>
      <artifactId>kubernetes-server-mock</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <resources>
      <resource>
        <directory>src/main/resources</directory>
      </resource>
      <!-- What join installs on a worker. -->
      <resource>
        <directory>${project.basedir}/../deploy</directory>
        <targetPath>fairlead/cli/command/membership</targetPath>
        <includes>
          <include>agent.yaml</include>
        </includes>
      </resource>
    </resources>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
      </plugin>
      <plugin>
        <artifactId>maven-antrun-plugin</artifactId>
        <executions>
          <!-- kubectl finds its plugins by their names. -->
          <execution>
            <id>kubectl-plugin</id>
            <phase>package</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <target>
                <copy file="${fairlead.root}/dist/bin/fairlead" tofile="${fairlead.root}/dist/bin/kubectl-fairlead" overwrite="true"/>
                <chmod file="${fairlead.root}/dist/bin/kubectl-fairlead" perm="755"/>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
