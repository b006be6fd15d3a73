import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { dirname, join } from "node:path";
import type { Locator, Page, Route } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { Manor } from "../../generated-samples/dashboard/gen/farm.example.com/v1/index.js";
import { addManors, allowManors, startCluster } from "../../generated-samples/dashboard/server/cluster.js";
import { serveDashboard } from "../../generated-samples/dashboard/server/server.js";
import { clientFor, isInvalid, parseManifests } from "../../src/runtime/public.js";
import { hasBrowser, useBrowser } from "../support/browser.js";
import { hasCluster } from "../support/cluster.js";
import { root } from "../support/paths.js";

const eventually = <T>(read: () => T) => expect.poll(read, { timeout: 30_000 });
const state = (page: Page) => page.getByRole("status").first().textContent();
const notice = (page: Page) => page.getByRole("status").last().textContent();
const names = async (page: Page) =>
  (await page.getByRole("rowheader").allInnerTexts()).map((name) => name.trim());
const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });
const hasFocus = (element: Locator) => element.and(element.page().locator(":focus")).isVisible();

/** What a screen reader gives as the field's description. */
async function descriptionOf(page: Page, label: string): Promise<string> {
  const ids = (await page.getByLabel(label, { exact: true }).getAttribute("aria-describedby"))!.split(" ");
  return (await Promise.all(ids.map((id) => page.locator(`[id="${id}"]`).textContent()))).join(" ");
}

async function tabTo(element: Locator): Promise<void> {
  for (let presses = 0; presses < 30 && !(await hasFocus(element)); presses++)
    await element.page().keyboard.press("Tab");
  expect(await hasFocus(element)).toBe(true);
}

async function enter(page: Page, label: string, text: string): Promise<void> {
  await tabTo(page.getByLabel(label, { exact: true }));
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.press("Backspace");
  await page.keyboard.type(text);
}

async function activate(page: Page, name: string): Promise<void> {
  await tabTo(button(page, name));
  await page.keyboard.press("Enter");
}

describe.skipIf(!hasBrowser || !hasCluster)("the sample dashboard", () => {
  const open = useBrowser();

  test("one command starts it, and Ctrl-C leaves nothing behind", async () => {
    const { scripts } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
    const args = scripts.dashboard.split(" ").slice(1);
    // In a process group of its own, as a shell starts it.
    const command = spawn(process.execPath, args, {
      cwd: root,
      detached: true,
      stdio: ["ignore", "pipe", "inherit"],
    });
    onTestFinished(() => void command.kill("SIGKILL"));
    let output = "";
    command.stdout.on("data", (chunk) => (output += chunk));
    await expect.poll(() => output, { timeout: 100_000 }).toContain("Ctrl-C");
    const [, url, kubeconfig] = /(http:\S+)[^]*--kubeconfig (\S+)/.exec(output)!;
    const { server } = JSON.parse(readFileSync(kubeconfig, "utf8")).clusters[0].cluster;

    const page = await open(url);
    await eventually(() => page.getByRole("row", { name: /^orders/ }).innerText()).toMatch(
      /Running\s+2\s+2\s/,
    );
    expect(await names(page)).toEqual(["cache", "harvest", "orders", "web"]);

    process.kill(-command.pid!, "SIGINT");
    expect(await once(command, "exit")).toEqual([0, null]);
    expect(existsSync(dirname(kubeconfig))).toBe(false);
    for (const address of [url, server])
      expect(await fetch(address).catch(({ cause }) => cause.code)).toBe("ECONNREFUSED");
  });

  test("it says that it is loading while the API server is silent", async () => {
    const silent = createServer((socket) => socket.resume());
    await once(silent.listen(0, "127.0.0.1"), "listening");
    const upstream = {
      url: `https://127.0.0.1:${(silent.address() as AddressInfo).port}`,
      ca: "",
      token: "t",
    };
    const { url, server } = await serveDashboard(upstream);
    onTestFinished(() => void [silent.close(), server.close()]);
    const [page] = await Promise.all([open(url), once(silent, "connection")]);
    await page.getByText("Loading Manors…").waitFor();
    expect(await state(page)).toBe("Loading");
    expect(await page.getByText("No Manors yet").count()).toBe(0);
  });

  // Each of these goes on from the state in which the last left the cluster.
  describe("on a cluster", () => {
    let started: Awaited<ReturnType<typeof startCluster>>;
    let dashboard: Awaited<ReturnType<typeof serveDashboard>>;
    const manors = () => clientFor(started.cluster.transport, Manor, "default");
    beforeAll(async () => {
      started = await startCluster();
      dashboard = await serveDashboard(started.upstream);
    });
    afterAll(async () => {
      dashboard.server.close();
      await started.cluster.stop();
    });
    const openLive = async () => {
      const page = await open(dashboard.url);
      await eventually(() => state(page)).toBe("Live");
      return page;
    };

    test("it shows a 403, then no Manors, then each change as it comes over a WebSocket", async () => {
      const page = await open(dashboard.url);
      const frames: string[] = [];
      page.on("websocket", (socket) =>
        socket.on("framereceived", ({ payload }) => frames.push(String(payload))),
      );
      expect(await page.getByRole("alert").textContent()).toMatch(/cannot be loaded.*is forbidden/);
      expect(await state(page)).toBe("Error");
      expect(await page.getByText("No Manors yet").count()).toBe(0);

      await allowManors(started.cluster.transport);
      await page.getByRole("heading", { name: "No Manors yet" }).waitFor();
      expect(await page.getByRole("alert").count()).toBe(0);

      await addManors(started.cluster.transport);
      await manors().patch("web", { merge: { spec: { image: "<b>bold</b>" } } });
      const cells = page.getByRole("row", { name: /^web/ }).getByRole("cell");
      await eventually(async () => (await cells.allInnerTexts()).join()).toMatch(
        /^–,3,–,<b>bold<\/b>,NodePort,\d+s,/,
      );
      const headings = await page.getByRole("columnheader").allTextContents();
      expect(headings).toEqual(["Name", "Status", "Size", "Ready", "Image", "Expose", "Age", "Actions"]);
      expect(frames.join()).toContain("MODIFIED");
      const age = await cells.nth(5).innerText();
      await eventually(() => cells.nth(5).innerText()).not.toBe(age);
    });

    test("by keyboard, it creates a Manor, and shows the validator's and the server's faults at their fields", async () => {
      const page = await openLive();
      const writes: string[] = [];
      page.on("request", (request) => request.method() !== "GET" && writes.push(request.method()));
      await activate(page, "Create Manor");
      await enter(page, "Name", "Not_a_name");
      await enter(page, "Size", "51");
      await page.keyboard.press("Enter");
      await eventually(() => descriptionOf(page, "Name")).toContain("RFC 1123");
      expect(await descriptionOf(page, "Image")).toContain("Required value");
      expect(await descriptionOf(page, "Size")).toContain("less than or equal to 50");
      expect(await page.getByLabel("Expose").getAttribute("aria-invalid")).toBe("false");
      expect(await hasFocus(page.getByLabel("Name"))).toBe(true);
      expect(writes).toEqual([]);

      await enter(page, "Name", "web");
      await enter(page, "Image", "nginx");
      await enter(page, "Size", "4");
      expect(await page.locator("[aria-invalid=true]").count()).toBe(0);
      await page.keyboard.press("Enter");
      await eventually(() => descriptionOf(page, "Name")).toContain("A Manor of this name exists.");
      expect(await hasFocus(page.getByLabel("Name"))).toBe(true);

      await enter(page, "Name", "shop");
      await tabTo(page.getByLabel("Expose"));
      await page.keyboard.press("ArrowDown");
      await activate(page, "Create");
      await eventually(() => notice(page)).toBe("Created shop.");
      await eventually(() => names(page)).toContain("shop");
      expect((await manors().get("shop")).spec).toEqual({ image: "nginx", size: 4, expose: "NodePort" });
      expect(await hasFocus(button(page, "Create Manor"))).toBe(true);
    });

    test("by keyboard, it scales a Manor, and deletes one only when that is confirmed", async () => {
      const page = await openLive();
      const held: Route[] = [];
      await page.route(/\/scale/, (route) => void held.push(route));
      // A page that is already loaded can miss a new route.
      await page.reload();
      await button(page, "Scale web").waitFor();
      await activate(page, "Scale web");
      await page.keyboard.type("x");
      expect(await page.getByLabel("Size").inputValue()).toBe("x");
      await page.keyboard.press("Enter");
      await eventually(() => descriptionOf(page, "Size")).toContain("must be of type integer");
      await enter(page, "Size", "0");
      // While the request is under way, it is not sent again and the dialog stays.
      for (const key of ["Enter", "Enter", "Escape", "Escape"]) await page.keyboard.press(key);
      await eventually(() => held.length).toBe(1);
      await held[0]!.continue();
      await eventually(() => notice(page)).toBe("Scaled web to 0.");
      expect(held).toHaveLength(1);
      expect((await manors().get("web")).spec.size).toBe(0);
      expect(await hasFocus(button(page, "Scale web"))).toBe(true);

      // Enter alone chooses Cancel.
      for (const key of ["Escape", "Enter"]) {
        await activate(page, "Delete web");
        await page.getByRole("dialog", { name: "Delete web?" }).waitFor();
        await page.keyboard.press(key);
        await page.locator("dialog").waitFor({ state: "detached" });
        expect(await hasFocus(button(page, "Delete web"))).toBe(true);
      }
      await manors().get("web");
      await activate(page, "Delete web");
      await activate(page, "Delete");
      await eventually(() => names(page)).not.toContain("web");
      await eventually(() => notice(page)).toBe("Deleted web.");
      expect(await hasFocus(page.getByRole("heading", { name: "Manors" }))).toBe(true);
    });

    test.each(["Scale", "Delete"])(
      "%s spares a Manor that took the name after the dialog opened",
      async (action) => {
        const page = await openLive();
        await button(page, `${action} cache`).click();
        await manors().delete("cache");
        const successor = await manors().create({
          metadata: { name: "cache" },
          spec: { image: "a", size: 7 },
        });
        if (action === "Scale") await page.getByLabel("Size").fill("9");
        await button(page, action).click();
        expect(await page.getByRole("dialog").getByRole("alert").textContent()).toContain("UID");
        expect(await manors().get("cache")).toEqual(successor);
      },
    );

    test("it shows a fault that only the server knows at its field", async () => {
      const crd = readFileSync(join(root, "generated-samples/dashboard/crd.yaml"), "utf8");
      await started.cluster.installCrds(parseManifests(crd.replace("maximum: 50", "maximum: 20")));
      const tooLarge = { metadata: { name: "large" }, spec: { image: "a", size: 30 } };
      await eventually(() => manors().create(tooLarge, { dryRun: true }).catch(isInvalid)).toBe(true);
      const page = await openLive();
      await button(page, "Create Manor").click();
      for (const [label, text] of Object.entries({ Name: "large", Image: "a", Size: "30" }))
        await page.getByLabel(label).fill(text);
      await button(page, "Create").click();
      await eventually(() => descriptionOf(page, "Size")).toContain("less than or equal to 20");
    });

    test("it fits a narrow screen whatever a Manor's name, and breaks no short one", async () => {
      await manors().create({ metadata: { name: "n".repeat(200) }, spec: { image: "i".repeat(200) } });
      const page = await openLive();
      const heightOfName = () =>
        page.getByText("harvest", { exact: true }).evaluate((cell) => {
          const range = cell.ownerDocument.createRange();
          range.selectNodeContents(cell);
          return range.getBoundingClientRect().height;
        });
      for (const width of [900, 1000]) {
        await page.setViewportSize({ width, height: 640 });
        expect(await heightOfName()).toBeLessThan(30);
      }
      await page.setViewportSize({ width: 320, height: 640 });
      const overflowing = `[...document.querySelectorAll("main *")].filter((element) =>
        !element.closest("thead") && element.getBoundingClientRect().right > 320).length`;
      expect(await page.evaluate(overflowing)).toBe(0);
    });

    test("it keeps the table while the API server is away, and catches up", async () => {
      const page = await openLive();
      const before = await names(page);
      await started.cluster.killApiServer();
      await eventually(() => state(page)).toBe("Reconnecting");
      expect(await page.getByRole("alert").textContent()).toContain("The table may be out of date.");
      expect(await names(page)).toEqual(before);
      await button(page, "Delete shop").click();
      await button(page, "Delete").click();
      expect(await page.getByRole("dialog").getByRole("alert").textContent()).toContain("cannot be reached");
      await page.keyboard.press("Escape");

      await started.cluster.startApiServer();
      await manors().delete("orders");
      await eventually(() => names(page)).toEqual(before.filter((name) => name !== "orders"));
      await eventually(() => state(page)).toBe("Live");
    });

    test("it says that the CRD has gone", async () => {
      const page = await openLive();
      const path = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/manors.farm.example.com";
      await started.cluster.transport.request({ method: "DELETE", path });
      await page.getByText("The cluster has no CRD for Manors.").waitFor();
    });
  });
});
