<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.fairlead</groupId>
    <artifactId>fairlead-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>fairlead-manager</artifactId>
  <description>Queues jobs on the hub and dispatches them to workers.</description>

  <properties>
    <launcher.name>fairlead-manager</launcher.name>
    <launcher.main>fairlead.manager.ManagerMain</launcher.main>
    <launcher.flags>-XX:+UseG1GC -XX:MaxGCPauseMillis=50 -Xms64m -XX:MaxRAMPercentage=70</launcher.flags>
    <image.skip>false</image.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.fairlead</groupId>
      <artifactId>fairlead-runtime</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.fairlead</groupId>
      <artifactId>fairlead-agent</artifactId>
    </dependency>
    <!--
      Persistent collections, so that a new snapshot of the scheduler shares all that has not changed. Paguro has the
      faster hash maps. PCollections has the sorted sets, whose tails it takes without copying.
    -->
    <dependency>
      <groupId>org.organicdesign</groupId>
      <artifactId>Paguro</artifactId>
      <version>3.10.3</version>
    </dependency>
    <dependency>
      <groupId>org.pcollections</groupId>
      <artifactId>pcollections</artifactId>
      <version>5.0.0</version>
    </dependency>
    <dependency>
      <groupId>org.bouncycastle</groupId>
      <artifactId>bcpkix-jdk18on</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
      <scope>compile</scope>
    </dependency>
    <dependency>
      <groupId>io.fabric8</groupId>
      <artifactId>kubernetes-server-mock</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>net.jqwik</groupId>
      <artifactId>jqwik</artifactId>
      <version>${jqwik.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
      </plugin>
      <plugin>
        <artifactId>maven-antrun-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>
