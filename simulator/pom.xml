<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.scalims</groupId>
    <artifactId>scalims</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>scalims-simulator</artifactId>

  <dependencies>
    <dependency>
      <groupId>org.scalims</groupId>
      <artifactId>scalims-common</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.scalims</groupId>
      <artifactId>scalims-traffic-gen</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.scalims</groupId>
      <artifactId>scalims-global-controller</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.scalims</groupId>
      <artifactId>scalims-local-controller</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
