/** The part of a descriptor that decides its URLs. */
export interface ResourceAddress {
  readonly group: string;
  readonly version: string;
  readonly plural: string;
}

/** Escapes one URL segment. Refuses, as client-go does, what a server or proxy could read as several. */
function pathSegment(role: string, text: string): string {
  const refusal = (fault: string): Error => new Error(`the ${role} ${fault}`);
  if (!text) throw refusal("may not be empty");
  if (typeof text !== "string") throw refusal("must be a string");
  if (text === "." || text === "..") throw refusal(`may not be "${text}"`);
  const separator = /[/%]/.exec(text);
  if (separator) throw refusal(`${JSON.stringify(text)} may not contain "${separator[0]}"`);
  return encodeURIComponent(text);
}

export function groupVersionPath({ group, version }: Omit<ResourceAddress, "plural">): string {
  const root = group === "" ? "/api" : `/apis/${pathSegment("group", group)}`;
  return `${root}/${pathSegment("version", version)}`;
}

/** An empty or undefined namespace means the cluster scope, or all namespaces. */
export function resourcePath(
  address: ResourceAddress,
  namespace?: string,
  name?: string,
  subresource?: string,
): string {
  let path = groupVersionPath(address);
  if (namespace) path += `/namespaces/${pathSegment("namespace", namespace)}`;
  path += `/${pathSegment("resource", address.plural)}`;
  if (name !== undefined) path += `/${pathSegment("name", name)}`;
  if (subresource !== undefined) path += `/${pathSegment("subresource", subresource)}`;
  return path;
}
