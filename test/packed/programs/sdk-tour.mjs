// Runs in a project that has the SDK, under the runtime in question. It asks for a restart of the server on
// standard output, and hears of it through a file.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";
import { Clientset, InformerFactory } from "farm-sdk";
import { connect, isConflict, isNotFound, waitFor } from "farm-sdk/runtime";

const { kubeconfig, strangerKubeconfig, namespace, restartedFile } = JSON.parse(process.argv[2]);
const transport = await connect({ kubeconfig, fieldManager: "tour" });
const clientset = new Clientset(transport);
const manors = clientset.farmV1().manors(namespace);

const web = await manors.create({ metadata: { name: "web" }, spec: { image: "nginx" } });
assert.equal((await manors.get("web")).metadata.uid, web.metadata.uid);
const updated = await manors.update({ ...web, spec: { ...web.spec, size: 2 } });
await assert.rejects(manors.update(web), isConflict);
assert.equal((await manors.updateStatus({ ...updated, status: { replicas: 2 } })).status.replicas, 2);
assert.equal((await manors.patch("web", { merge: { spec: { size: 3 } } })).spec.size, 3);
const applied = await manors.apply({ metadata: { name: "web" }, spec: { size: 4 } }, { force: true });
assert.equal(applied.spec.size, 4);
assert.equal((await manors.list()).items.length, 1);
for await (const { type, object } of manors.watch()) {
  assert.deepEqual([type, object.metadata.name], ["ADDED", "web"]);
  break;
}
await manors.delete("web");
await assert.rejects(manors.get("web"), isNotFound);
console.log("ok verbs");

const stranger = await connect({ kubeconfig: strangerKubeconfig });
await assert.rejects(new Clientset(stranger).farmV1().manors(namespace).list(), /certificate/i);
await stranger.close();
console.log("ok a server of another authority is refused");

const pods = clientset.coreV1().pods("default");
const script = "cat; echo problem >&2; exit 3";
const result = await pods.exec("web", ["sh", "-c", script], { container: "app", stdin: "héllo" });
assert.deepEqual({ ...result }, { stdout: "héllo", stderr: "problem\n", exitCode: 3 });
await assert.rejects(pods.exec("absent", ["true"]), isNotFound);
console.log("ok exec");

const informers = new InformerFactory(clientset, { namespace, onError() {} });
const added = new Promise((resolve) => informers.farmV1().manors().addEventHandler({ onAdd: resolve }));
await informers.start();
console.log("restart");
while (!existsSync(restartedFile)) await sleep(50);
await manors.apply({ metadata: { name: "later" }, spec: { image: "nginx" } });
assert.equal((await added).metadata.name, "later");
await waitFor(manors, "later", (manor) => manor.spec.image === "nginx");
await informers.stop();
console.log("ok an informer through a restart");

await transport.close();
