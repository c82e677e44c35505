// How to start each of Debian's servers with the configuration and the flags that it ships with, but on loopback, at a free
// port and in a folder of its own. `./dev` unpacks the packages, since installing them would start services.
import fs from "node:fs";
import os from "node:os";

export const host = "127.0.0.1";
export const unpacked = `${process.env.XDG_CACHE_HOME || `${os.homedir()}/.cache`}/heapreel/servers`;
const jars = (...names) => names.map((name) => `/usr/share/java/${name}.jar`);

/** Copies a configuration file with one part replaced. Throws if that part is missing, or the server would listen elsewhere. */
function configure(from, to, part, replacement) {
  const text = fs.readFileSync(from, "utf8");
  if (!text.includes(part)) throw new Error(`${from} no longer has '${part}'`);
  fs.writeFileSync(to, text.replace(part, replacement));
}

/** A web application of the compiled servlet and twenty static pages. */
function deploy(folder, classes) {
  fs.cpSync(classes, `${folder}/WEB-INF/classes`, { recursive: true });
  fs.mkdirSync(`${folder}/static`);
  for (let page = 0; page < 20; ++page) fs.writeFileSync(`${folder}/static/${page}.html`, `<p>Page ${page}</p>\n`.repeat(200));
}

/**
 * For each server: `classPath` is what its load and its servlet need. `prepare` fills the run's folder, and returns the
 * arguments of `java`, or a `script` that becomes the JVM and its `environment`.
 */
export const servers = {
  tomcat: {
    classPath: jars("tomcat10-servlet-api"),
    prepare({ folder, port, classes }) {
      const shipped = `${unpacked}/usr/share/tomcat10/etc`;
      fs.cpSync(shipped, `${folder}/conf`, { recursive: true });
      configure(`${shipped}/server.xml`, `${folder}/conf/server.xml`, '<Connector port="8080"', `<Connector address="${host}" port="${port}"`);
      for (const name of ["logs", "temp"]) fs.mkdirSync(`${folder}/${name}`);
      deploy(`${folder}/webapps/ROOT`, classes);
      return {
        script: ["/usr/share/tomcat10/bin/catalina.sh", "run"],
        environment: { CATALINA_HOME: "/usr/share/tomcat10", CATALINA_BASE: folder, JAVA_OPTS: "-Djava.awt.headless=true" },
      };
    },
  },

  jetty: {
    classPath: jars("servlet-api"),
    prepare({ folder, port, classes }) {
      const home = `${unpacked}/usr/share/jetty9`;
      configure(`${unpacked}/etc/jetty9/start.ini`, `${folder}/start.ini`, "jetty.http.port=8080", `jetty.http.host=${host}\njetty.http.port=${port}`);
      deploy(`${folder}/webapps/root`, classes);
      const properties = [`-Djetty.home=${home}`, `-Djetty.base=${folder}`, `-Djava.io.tmpdir=${folder}`];
      return { java: ["-Djava.awt.headless=true", ...properties, "-jar", `${home}/start.jar`] };
    },
  },

  zookeeper: {
    classPath: jars("zookeeper", "zookeeper-jute", "slf4j-nop"),
    // Debian's script also turns on local JMX. That is left out, because its port is bound to every address.
    prepare({ folder, port, sparePort }) {
      const settings = [`dataDir=${folder}/data`, `clientPortAddress=${host}`, `clientPort=${port}`];
      settings.push(`admin.serverAddress=${host}`, `admin.serverPort=${sparePort}`);
      const shipped = `${unpacked}/etc/zookeeper/conf_example`;
      // The last value of a key counts.
      fs.writeFileSync(`${folder}/zoo.cfg`, [fs.readFileSync(`${shipped}/zoo.cfg`, "utf8"), ...settings].join("\n"));
      const logging = [`-Dzookeeper.log.dir=${folder}`, "-Dzookeeper.root.logger=INFO,ROLLINGFILE"];
      const classPath = [shipped, ...jars("zookeeper")].join(":");
      return { java: ["-cp", classPath, ...logging, "org.apache.zookeeper.server.quorum.QuorumPeerMain", "zoo.cfg"] };
    },
  },

  activemq: {
    classPath: jars("activemq-client", "geronimo-jms_1.1_spec", "geronimo-j2ee-management-1.1-spec", "hawtbuf", "slf4j-api", "slf4j-nop"),
    prepare({ folder, port }) {
      const home = `${unpacked}/usr/share/activemq`;
      fs.cpSync(`${unpacked}/etc/activemq/instances-available/main`, `${folder}/conf`, { recursive: true });
      configure(`${folder}/conf/activemq.xml`, `${folder}/conf/activemq.xml`, "127.0.0.1:61616", `${host}:${port}`);
      const flags = fs.readFileSync(`${home}/activemq-options`, "utf8").match(/^ACTIVEMQ_OPTS="(.*)"/m)[1].split(" ");
      const properties = [`-Dactivemq.home=${home}`, `-Dactivemq.base=${folder}`, `-Dactivemq.classpath=${folder}/conf`];
      return { java: [...flags, "-Djava.awt.headless=true", ...properties, "-jar", `${home}/bin/activemq.jar`, "start", "xbean:activemq.xml"] };
    },
  },

  h2: {
    classPath: jars("h2"),
    prepare({ folder, port }) {
      const options = ["-tcp", "-tcpPort", String(port), "-baseDir", folder, "-ifNotExists"];
      return { java: [`-Dh2.bindAddress=${host}`, "-cp", ...jars("h2"), "org.h2.tools.Server", ...options] };
    },
  },
};
