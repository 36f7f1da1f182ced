// Links to source lines. Only the path comes from the profile: the scheme and the host never do.
import { page } from "./data.js";
import { byId, element } from "./dom.js";
import { choose, chosen, follow } from "./view.js";

const MESA_FILES = "https://gitlab.freedesktop.org/mesa/mesa/-/blob";
const mesaPaths = new Map(Object.entries(page.mesa_files));

const target = /** @type {HTMLSelectElement} */ (byId("source-target"));

/** @param {string} path */
function encodePath(path) {
  return path.split("/").map(encodeURIComponent).join("/");
}

/** Releases and release candidates have tags. A version that ends in "-devel" has none. */
function mesaRevision() {
  if (/^[0-9a-f]+$/.test(page.compiler_commit ?? "")) return page.compiler_commit;
  const tagged = /^Mesa (\d+\.\d+\.\d+(?:-rc\d+)?)(?!\d|-devel)/.exec(page.compiler ?? "");
  return tagged ? `mesa-${tagged[1]}` : "main";
}

/**
 * The address of a line, or "" if the profile does not say enough about where its file is.
 *
 * @param {string} file
 * @param {string} line
 */
function address(file, line) {
  const isAbsolute = /^\/[^/]/.test(file);
  const inMesa = mesaPaths.get(file);
  if (inMesa && (target.value === "mesa" || !isAbsolute)) {
    return `${MESA_FILES}/${mesaRevision()}/${encodePath(inMesa)}#L${line}`;
  }
  if (!isAbsolute) return "";
  if (target.value === "vscode") return `vscode://file${encodePath(file)}:${line}`;
  return `file://${encodePath(file)}#L${line}`;
}

/** @param {HTMLAnchorElement | HTMLAreaElement} link */
function aim(link) {
  link.href = address(link.dataset.file ?? "", link.dataset.line ?? "");
}

target.addEventListener("change", () => choose({ links: target.value }, true));
follow(["links"], () => {
  target.value = chosen("links") || "file";
  for (const link of document.links) if (link.dataset.file) aim(link);
});

/** @param {string | undefined} source as in a Label */
export function sourceLink(source) {
  if (!source) return undefined;
  const [, file, line] = /^(.*?):(\d+)(?::\d+)?$/.exec(source) ?? [];
  const text = source.replace(/^.*\//, "");
  if (!file || !address(file, line)) {
    return Object.assign(element("span", "source", text), { title: source });
  }

  const link = element("a", "source", text);
  Object.assign(link, { title: source, target: "_blank", rel: "noreferrer" });
  Object.assign(link.dataset, { file, line });
  aim(link);
  return link;
}
