import type { MethodDescriptor } from "./descriptor.js";
import type { Endpoint } from "./endpoint.js";
import { interruptible } from "./interruptible.js";
import {
  type ApplyOptions,
  type GetOptions,
  type ListOptions,
  listQuery,
  type RequestOptions,
} from "./options.js";
import { type Body, sendApply, sendPatch, sendWrite, withName, withTypeMeta } from "./writes.js";

export interface LogOptions extends RequestOptions {
  /** Needed if the pod has several. */
  container?: string | undefined;
  /** Keep the stream open for new output. */
  follow?: boolean | undefined;
  /** Read the container's previous run. */
  previous?: boolean | undefined;
  sinceSeconds?: number | undefined;
  /** RFC 3339. */
  sinceTime?: string | undefined;
  /** Start each line with its time. */
  timestamps?: boolean | undefined;
  tailLines?: number | undefined;
  limitBytes?: number | undefined;
}

/** Text in chunks as it arrives. A chunk may end in the middle of a line, but never of a character. */
export type TextStream = AsyncGenerator<string, void, undefined>;

type UntypedMethod = (...parameters: never[]) => unknown;

/**
 * Implements one of a descriptor's extra methods. With a subresource the object's name comes first;
 * without one, the method has the parameters of the standard verb.
 */
export function bindMethod(endpoint: Endpoint, method: MethodDescriptor): UntypedMethod {
  const { verb, subresource } = method;
  switch (verb) {
    case "get":
      return (name: string, options: GetOptions = {}) =>
        endpoint.send(
          { verb, name, subresource, query: { resourceVersion: options.resourceVersion } },
          options,
        );
    case "list":
      if (subresource === undefined) {
        return async (options: ListOptions = {}) =>
          endpoint.send({ verb, query: listQuery(options) }, options);
      }
      return async (name: string, options: ListOptions = {}) =>
        endpoint.send({ verb, name, subresource, query: listQuery(options) }, options);
    case "stream":
      return (name: string, options: LogOptions = {}) =>
        interruptible(options.signal, (signal) =>
          streamText(endpoint, name, subresource, { ...options, signal }),
        );
    case "patch":
      return (name: string, patch: object, options: ApplyOptions = {}) =>
        sendPatch(endpoint, { name, subresource }, patch, options);
    default:
      return bindWrite(endpoint, verb, method);
  }
}

function bindWrite(
  endpoint: Endpoint,
  verb: "create" | "update" | "apply",
  { subresource, input }: MethodDescriptor,
): UntypedMethod {
  const write = (name: string | undefined, object: Body, options: ApplyOptions): Promise<unknown> => {
    const body = input === undefined ? object : withTypeMeta(object, input);
    if (verb === "apply") return sendApply(endpoint, { name, subresource }, body, options);
    const addressesCollection = verb === "create" && subresource === undefined;
    return sendWrite(
      endpoint,
      addressesCollection ? { verb, body } : { verb, name, subresource, body },
      options,
    );
  };
  if (subresource === undefined) {
    return async (object: Body, options: ApplyOptions = {}) => write(object.metadata?.name, object, options);
  }
  return async (name: string, object: Body = {}, options: ApplyOptions = {}) =>
    write(name, input === undefined ? object : withName(object, name), options);
}

async function* streamText(
  endpoint: Endpoint,
  name: string,
  subresource: string | undefined,
  { signal, timeoutMs, urgent, ...query }: LogOptions,
): TextStream {
  const call = { verb: "get", name, subresource, query, headers: { accept: "*/*" } } as const;
  const { body } = await endpoint.open(call, { signal, timeoutMs, urgent });
  const decoder = new TextDecoder();
  for await (const chunk of body) {
    const text = decoder.decode(chunk, { stream: true });
    if (text !== "") yield text;
  }
  const rest = decoder.decode();
  if (rest !== "") yield rest;
}
