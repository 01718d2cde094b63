// Bundle the editor into the Python package. With --check, fail if what is there is out of date.

import { readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const FRONTEND = "../planwrite/ui/frontend";
const licence = readFileSync("node_modules/prosemirror-view/LICENSE", "utf8");

const { outputFiles } = await build({
  entryPoints: { editor: "src/editor.ts", upload: "src/upload.ts" },
  outdir: FRONTEND,
  external: [`${FRONTEND}/*`],
  bundle: true,
  format: "esm",
  target: "es2022",
  minify: true,
  write: false,
});

for (const { path, text } of outputFiles) {
  const credit = text.includes("ProseMirror") ? ` It includes ProseMirror:\n\n${licence}` : " ";
  const built = `/* Built from editor/src by \`npm run build\`.${credit}*/\n${text}`;
  if (!process.argv.includes("--check")) writeFileSync(path, built);
  else if (readFileSync(path, "utf8") !== built) throw new Error(`${path} is out of date: npm run build`);
}
