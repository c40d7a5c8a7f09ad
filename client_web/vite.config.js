import vue from "@vitejs/plugin-vue";
import { defineConfig } from "vite";

export default defineConfig({
  // Relative addresses keep the page working under a proxy's path prefix.
  base: "./",
  plugins: [vue({ features: { optionsAPI: false } })],
  build: {
    reportCompressedSize: false,
    rollupOptions: {
      input: ["index.html", "team.html"],
      onwarn(warning, warn) {
        // Rollup mistakes a prose comment in @noble/ciphers for an annotation.
        if (warning.code !== "INVALID_ANNOTATION") warn(warning);
      },
    },
  },
});
