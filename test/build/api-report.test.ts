import { expect, test } from "vitest";
import { breaksOf } from "../../hack/api-report/growth.js";

const released = `# Exports
kgen: value Store
kgen: type Store
interface Options
interface Options { size?: number }
`;

test("new exports, optional members and new interfaces are growth", () => {
  const more = "kgen: value open\ninterface Options { name?: string }\ninterface Other { id: string }\n";
  expect(breaksOf(released, released + more, "")).toEqual([]);
});

test("a class that is exported only as a type is a break", () => {
  expect(breaksOf(released, released.replace("kgen: value Store\n", ""), "")).toEqual([
    "- kgen: value Store",
  ]);
});

test.each(["name: string", "readonly name: string", "close(force?: boolean): void"])(
  "a new required member is a break: %s",
  (member) => {
    const line = `interface Options { ${member} }`;
    expect(breaksOf(released, `${released}${line}\n`, "")).toEqual([`+ ${line}`]);
  },
);

test("a reviewed change holds only while its replacement stands", () => {
  const [was, now] = ["interface Options { size?: number }", "interface Options { size?: number | bigint }"];
  const reviewed = `# An input got wider.\n- ${was}\n+ ${now}\n`;
  expect(breaksOf(released, released.replace(was, now), reviewed)).toEqual([]);
  expect(breaksOf(released, released.replace(was, ""), reviewed)).toEqual([`- ${was}`]);
});
