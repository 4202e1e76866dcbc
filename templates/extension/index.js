// Two things have to happen before any script of the project runs. From 1.9, Quarto loads an
// extension's engines that early, so this file is an engine that executes nothing.

const subcommand = Deno.args[0];

// Quarto empties a site's output folder before pre-render. If the project has only just become a
// site, that folder may hold the user's files and the edited reports that we kept for her.
function guardOutputFolder() {
  const project = new URL("../../", import.meta.url);
  let config;
  try {
    config = Deno.readTextFileSync(new URL("_quarto.yml", project)).replace(/(^|\s)#.*/g, "");
    const folder = config.match(/\boutput-dir:\s*["']?([^"',}\r\n]*[^"',}\s])/)[1];
    Deno.statSync(new URL(`${encodeURI(folder)}/.shrinkage`, project));
  } catch {
    return;
  }
  if (/\btype:\s*["']?(website|book)\b/.test(config)) {
    console.error(
      "Error: This project is now a site, so Quarto would empty its output folder. " +
        "Run `shrinkage report` once, which first moves your files out of it.",
    );
    Deno.exit(1);
  }
}

if (["render", "preview", "publish"].includes(subcommand) && !Deno.env.get("SHRINKAGE_PREPARED")) {
  guardOutputFolder();
}

// A bare `quarto preview` needs an index among the project's inputs, and a bare `quarto publish`
// needs the report to be the only input. So outside a preview this engine claims our index.qmd,
// and calls it an intermediate file, which is no input.
const isOurIndex = (file) =>
  /(^|[\\/])index\.qmd$/.test(file) &&
  Deno.readTextFileSync(file).includes("# A bare `quarto preview` needs an index.");

const isHidden =
  ["render", "publish", "inspect"].includes(subcommand) &&
  !Deno.args.some((word) => word.endsWith("index.qmd"));

const engine = {
  name: "shrinkage-index",
  defaultExt: ".qmd",
  defaultYaml: () => [],
  defaultContent: () => [],
  validExtensions: () => [],
  claimsFile: (file) => isHidden && isOurIndex(file),
  claimsLanguage: () => false,
  canFreeze: false,
  generatesFigures: false,
  launch: () => ({ name: engine.name, intermediateFiles: (file) => [file] }),
};

export default engine;
