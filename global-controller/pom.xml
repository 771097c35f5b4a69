<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.scalims</groupId>
    <artifactId>scalims</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>scalims-global-controller</artifactId>

  <dependencies>
    <dependency>
      <groupId>org.scalims</groupId>
      <artifactId>scalims-common</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.commons</groupId>
      <artifactId>commons-math3</artifactId>
      <version>3.6.1</version>
    </dependency>
    <dependency>
      <groupId>io.javalin</groupId>
      <artifactId>javalin</artifactId>
      <version>7.3.0</version>
    </dependency>
  </dependencies>
</project>
