// Compiles every TypeScript block of the manual as its own module, and follows every link between its pages.
// In a block, ./gen/ is the sample clientset with the built-in core/v1 and apps/v1. On the page about
// webhooks, its Manor has two versions.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { generate } from "../src/index.js";
import { compile } from "./compile.js";

const root = fileURLToPath(new URL("..", import.meta.url));
const work = join(root, ".tmp/docs");
const pages = ["README.md", ...readdirSync(join(root, "docs")).map((name) => `docs/${name}`)].filter((page) =>
  page.endsWith(".md"),
);

const read = (page: string): string => readFileSync(join(root, page), "utf8");
const prose = (page: string): string => read(page).replace(/^```[^]*?^```/gm, "");

function anchorsOf(page: string): string[] {
  const headings = [...prose(page).matchAll(/^#+ (.*)/gm)].map(([, heading = ""]) => heading);
  return headings.map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}

function brokenLinks(page: string): string[] {
  return [...prose(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)]
    .filter(([, path = "", anchor]) => {
      const target = path === "" ? page : join(dirname(page), path);
      return !existsSync(join(root, target)) || (anchor !== undefined && !anchorsOf(target).includes(anchor));
    })
    .map(([link]) => `${page}: the link ${link.slice(1)} leads nowhere`);
}

rmSync(work, { recursive: true, force: true });
mkdirSync(work, { recursive: true });
const inputs = [join(root, "generated-samples/crd/crds")];
await generate({ inputs, builtin: ["core/v1", "apps/v1"], output: join(work, "gen"), format: false });

const versions = [join(root, "generated-samples/operator/config/crd-v2")];
await generate({ inputs: versions, builtin: ["core/v1"], output: join(work, "versions/gen"), format: false });

const blocks = new Map<string, { page: string; line: number }>();
for (const page of pages) {
  const text = read(page);
  for (const { 1: code, index } of text.matchAll(/^```(?:ts|typescript)\n([^]*?)^```/gm)) {
    const file = `${page === "docs/webhooks.md" ? "versions/" : ""}block-${blocks.size}.ts`;
    blocks.set(file, { page, line: text.slice(0, index).split("\n").length });
    writeFileSync(join(work, file), `${code}export {};\n`);
  }
}

const errors = await compile(work, {
  compilerOptions: { types: ["node"], target: "esnext", skipLibCheck: true },
});
const problems = [
  ...pages.flatMap(brokenLinks),
  ...errors.map(({ file, line, message }) => {
    const block = blocks.get(file);
    return `${block?.page ?? file}:${(block?.line ?? 0) + line}: ${message}`;
  }),
];
console.log(
  [...problems, `${blocks.size} code samples in ${pages.length} pages: ${problems.length} problems`].join(
    "\n",
  ),
);
if (problems.length > 0 || blocks.size === 0) process.exitCode = 1;
else rmSync(work, { recursive: true });
