// Writes the committed bundle with its licence notices. With --check it only verifies that they match the source.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import process from "node:process";

import { build } from "esbuild";

const { outputFiles, metafile } = await build({
  entryPoints: ["src/main.tsx"],
  outfile: "bundle/canvas.js",
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
  loader: { ".css": "text" },
  legalComments: "none",
  banner: { js: "/* Built from ../src. The licences of the libraries within are in LICENCES.txt. */" },
  metafile: true,
  write: false,
});

function notice(folder) {
  const { name, version } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
  // This part of React ships without React's licence file.
  const home = name === "react-compiler-runtime" ? "node_modules/react" : folder;
  const licence = readdirSync(home).find((file) => /^license/i.test(file));
  return `${name} ${version}\n\n${readFileSync(`${home}/${licence}`, "utf8").trim()}\n`;
}

const libraries = Object.keys(metafile.inputs).flatMap(
  (file) => file.match(/.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? [],
);
const files = {
  "bundle/canvas.js": outputFiles[0].text,
  "bundle/LICENCES.txt": [...new Set(libraries)].sort().map(notice).join("\n---\n\n"),
};

for (const [path, text] of Object.entries(files)) {
  if (!process.argv.includes("--check")) {
    writeFileSync(path, text);
  } else if (readFileSync(path, "utf8") !== text) {
    process.stderr.write(`${path} does not match its source. Run: npm run build\n`);
    process.exitCode = 1;
  }
}
