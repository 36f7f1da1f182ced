// node bundle.js OUTPUT: joins page.html, the scripts, the styles, the chart libraries and their
// licences into one file. irmem-report puts a profile in the place of @DATA@.
import { createHash } from "node:crypto";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";

import { buildSync } from "esbuild";

const result = buildSync({
  entryPoints: ["main.js"],
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
  outdir: "bundle",
  write: false,
  metafile: true,
});

/** @param {string} extension */
function output(extension) {
  return result.outputFiles.find((file) => file.path.endsWith(extension))?.text ?? "";
}

/** @param {string} folder */
function licence(folder) {
  const { name, version } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
  const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
  if (!file) throw new Error(`${name} has no licence file`);
  return `${name} ${version}\n\n${readFileSync(`${folder}/${file}`, "utf8")}`;
}

const folders = Object.keys(result.metafile.inputs).flatMap(
  (input) => /^node_modules\/[^/]+/.exec(input) ?? [],
);
const licences = [...new Set(folders)].sort().map(licence).join("\n\n");

/** @type {Record<string, string>} */
const parts = {
  STYLE: output(".css"),
  SCRIPT: output(".js"),
  SCRIPT_HASH: `sha256-${createHash("sha256").update(output(".js")).digest("base64")}`,
  LICENCES: licences.replaceAll("&", "&amp;").replaceAll("<", "&lt;"),
};
const template = readFileSync("page.html", "utf8");
const page = template.replace(/@([A-Z_]+)@/g, (mark, name) => parts[name] ?? mark);
writeFileSync(process.argv[2], page);
