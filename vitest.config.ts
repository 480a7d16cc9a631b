import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    // Every core: each test has its own folders, ports and servers.
    maxWorkers: "100%",
    projects: [
      {
        test: {
          name: "unit",
          include: ["{core-as,dapps,host-*,tests}/**/*.test.ts"],
          exclude: ["tests/system/**", "**/node_modules/**"],
          setupFiles: ["tests/support/setup.ts"],
          // A worker loads and compiles the code once, for all of its files. tests/support/setup.ts resets the rest.
          isolate: false,
          testTimeout: 60_000,
          hookTimeout: 60_000,
        },
      },
      {
        test: {
          name: "system",
          include: ["tests/system/**/*.test.ts"],
          setupFiles: ["tests/support/setup.ts"],
          testTimeout: 300_000,
          hookTimeout: 300_000,
        },
      },
    ],
  },
});
