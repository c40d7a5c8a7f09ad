import { gzipSync } from "node:zlib";
import vue from "@vitejs/plugin-vue";
import { build, defineConfig } from "vite";

// WeChat's WebViews lag years behind. src/oldBrowsers.ts adds the functions that they lack.
const target = ["chrome80", "safari14", "firefox78"];

/** The widget's loader is a plain script of its own, which shares no chunk with the pages. */
const loader = {
  name: "widget-loader",
  apply: "build",
  async writeBundle({ dir }) {
    const lib = { entry: "src/widget/loader.ts", formats: ["iife"], name: "loader" };
    await build({
      configFile: false,
      logLevel: "warn",
      build: {
        target: "es2020",
        outDir: dir,
        emptyOutDir: false,
        lib: { ...lib, fileName: () => "widget.js" },
      },
    });
  },
};

/** The server sends such a sibling in its file's place to any browser that takes gzip. */
const gzip = {
  name: "gzip-siblings",
  generateBundle: {
    order: "post",
    handler(_options, bundle) {
      for (const { fileName, code, source } of Object.values(bundle)) {
        if (!fileName.startsWith("assets/")) continue;
        this.emitFile({
          type: "asset",
          fileName: `${fileName}.gz`,
          source: gzipSync(code ?? source),
        });
      }
    },
  },
};

export default defineConfig({
  // Relative addresses keep the page working under a proxy's path prefix.
  base: "./",
  plugins: [vue({ features: { optionsAPI: false } }), loader, gzip],
  build: {
    target,
    reportCompressedSize: false,
    rollupOptions: {
      input: ["index.html", "team.html", "widget.html"],
      onwarn(warning, warn) {
        // Rollup mistakes a prose comment in @noble/ciphers for an annotation.
        if (warning.code !== "INVALID_ANNOTATION") warn(warning);
      },
    },
  },
});
