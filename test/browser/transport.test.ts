import { describe, expect, test } from "vitest";
import { bundlePage, hasBrowser, servePage, useBrowser } from "../support/browser.js";

describe.skipIf(!hasBrowser)("createFetchTransport in a page", () => {
  const open = useBrowser();

  test("takes a server's path from the page's origin", async () => {
    const script = await bundlePage(
      `import { createFetchTransport } from "kgen/runtime";
       window.transport = createFetchTransport({ server: "/k8s" });`,
      import.meta.dirname,
    );
    const { url } = await servePage(script, (request, reply) => reply.end(request.url));
    const page = await open(url);
    const response = await page.evaluate(`transport.request({ method: "GET", path: "/version" })`);
    expect(response).toMatchObject({ status: 200, body: "/k8s/version" });
  });
});
