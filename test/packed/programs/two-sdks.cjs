const assert = require("node:assert/strict");

/**
 * Drives the server through the first SDK, and then through the second over the first one's transport.
 * `sample` names a kind of the first, and `load` imports a module in the way under test.
 */
module.exports = async function drive(load, sample) {
  const [first, second] = [await load("@acme/first"), await load("second")];
  const [firstRuntime, secondRuntime] = [await load("@acme/first/runtime"), await load("second/runtime")];
  assert.notEqual(firstRuntime.connect, secondRuntime.connect);
  const transport = await firstRuntime.connect({ kubeconfig: process.env.TEST_KUBECONFIG });
  const informers = new second.InformerFactory(new second.Clientset(transport));
  try {
    const descriptor = (await load(`@acme/first/${sample.apiVersion}`))[sample.kind];
    const client = new first.Clientset(transport)[sample.group]()[sample.resource]("default");
    const created = await client.create({ metadata: { generateName: "sdk-" }, spec: sample.spec });
    const { name } = created.metadata;
    await client.patch(name, { merge: { metadata: { labels: { tier: "web" } } } });
    const read = await secondRuntime.clientFor(transport, descriptor, "default").get(name);
    assert.equal(read.metadata.labels.tier, "web");

    const validate = (await load(`@acme/first/${sample.apiVersion}/schemas`))[`validate${sample.kind}`];
    assert.notDeepEqual(validate({ ...read, spec: 1 }), validate(read));

    const informer = informers.cnatV1alpha1().ats();
    const seen = new Promise((resolve) =>
      informer.addEventHandler({ onAdd: (at) => at.metadata.name === name && resolve(at) }),
    );
    await informers.start();
    const ats = new second.Clientset(transport).cnatV1alpha1().ats("default");
    await ats.create({ metadata: { name }, spec: { schedule: "2030-01-01T00:00:00Z", command: "true" } });
    assert.equal((await seen).spec.command, "true");

    await client.delete(name);
    const error = await client.get(name).catch((reason) => reason);
    assert.ok(firstRuntime.isNotFound(error) && secondRuntime.isNotFound(error));
    return "driven";
  } finally {
    await informers.stop();
    await transport.close();
  }
};
