import type { MethodDescriptor } from "../../core/index.js";
import type { Endpoint } from "./endpoint.js";
import { interruptible } from "./interruptible.js";
import { APPLY_OPTIONS, GET_OPTIONS, LIST_OPTIONS, REQUEST_OPTIONS, WRITE_OPTIONS } from "./option-names.js";
import {
  type ApplyOptions,
  type GetOptions,
  type ListOptions,
  listQuery,
  type RequestOptions,
  type WriteOptions,
} from "./options.js";
import { type Body, sendApply, sendPatch, sendWrite, type Target, withName, withTypeMeta } from "./writes.js";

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

const LOG_OPTIONS = [
  "container",
  "follow",
  "previous",
  "sinceSeconds",
  "sinceTime",
  "timestamps",
  "tailLines",
  "limitBytes",
  ...REQUEST_OPTIONS,
];

/** Text in chunks as it arrives. A chunk may end in the middle of a line, but never of a character. */
export type TextStream = AsyncGenerator<string, void, undefined>;

type UntypedMethod = (...parameters: never[]) => unknown;

/**
 * Implements one of a descriptor's extra methods. With a subresource the object's name comes first;
 * without one, the method has the parameters of the standard verb.
 */
export function bindMethod(endpoint: Endpoint, method: MethodDescriptor): UntypedMethod {
  const { verb, subresource } = method;
  const check = (options: unknown, known: readonly string[]): void =>
    endpoint.checkOptions(subresource ? `${verb} ${subresource} of` : verb, options, known);
  switch (verb) {
    case "get":
      return async (name: string, options: GetOptions = {}) => {
        check(options, GET_OPTIONS);
        const query = { resourceVersion: options.resourceVersion };
        return endpoint.send({ verb, name, subresource, query }, options);
      };
    case "list": {
      const list = async (target: Target, options: ListOptions = {}): Promise<unknown> => {
        check(options, LIST_OPTIONS);
        return endpoint.send({ verb, ...target, query: listQuery(options) }, options);
      };
      if (subresource === undefined) return (options?: ListOptions) => list({}, options);
      return (name: string, options?: ListOptions) => list({ name, subresource }, options);
    }
    case "stream":
      return (name: string, options: LogOptions = {}) =>
        interruptible(options?.signal, (signal) => {
          check(options, LOG_OPTIONS);
          return streamText(endpoint, name, subresource, { ...options, signal });
        });
    case "patch":
      return async (name: string, patch: object, options: WriteOptions = {}) => {
        check(options, WRITE_OPTIONS);
        return sendPatch(endpoint, { name, subresource }, patch, options);
      };
    default:
      return bindWrite(endpoint, verb, method, check);
  }
}

function bindWrite(
  endpoint: Endpoint,
  verb: "create" | "update" | "apply",
  { subresource, input }: MethodDescriptor,
  check: (options: unknown, known: readonly string[]) => void,
): UntypedMethod {
  const write = (name: string | undefined, object: Body, options: ApplyOptions): Promise<unknown> => {
    check(options, verb === "apply" ? APPLY_OPTIONS : WRITE_OPTIONS);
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
