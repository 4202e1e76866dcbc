// A bare `quarto preview` needs an index among the project's inputs, and a bare `quarto publish`
// needs the report to be the only one. Quarto counts them before any script runs, but from 1.9 it
// asks the engines. So this engine runs nothing: outside a preview it claims our index.qmd, and
// calls it an intermediate file, which is no input.
const isOurIndex = (file) =>
  /(^|[\\/])index\.qmd$/.test(file) &&
  Deno.readTextFileSync(file).includes("# A bare `quarto preview` needs an index.");

const isHidden =
  ["render", "publish", "inspect"].includes(Deno.args[0]) && !Deno.args.some((word) => word.endsWith("index.qmd"));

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
