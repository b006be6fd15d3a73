import type { MethodDescriptor } from "../../core/index.js";
import type { Endpoint } from "./endpoint.js";
import { interruptible } from "./interruptible.js";
import {
  APPLY_OPTIONS,
  GET_OPTIONS,
  LIST_OPTIONS,
  pick,
  REQUEST_OPTIONS,
  WRITE_OPTIONS,
} from "./option-names.js";
import { type ApplyOptions, type ListOptions, listQuery, type RequestOptions } from "./options.js";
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

const LOG_PARAMETERS = [
  "container",
  "follow",
  "previous",
  "sinceSeconds",
  "sinceTime",
  "timestamps",
  "tailLines",
  "limitBytes",
] as const;

/** Text in chunks as it arrives. A chunk may end in the middle of a line, but never of a character. */
export type TextStream = AsyncGenerator<string, void, undefined>;

type UntypedMethod = (...parameters: never[]) => unknown;

const KNOWN_OPTIONS: Partial<Record<MethodDescriptor["verb"], readonly string[]>> = {
  get: GET_OPTIONS,
  list: LIST_OPTIONS,
  apply: APPLY_OPTIONS,
  stream: [...LOG_PARAMETERS, ...REQUEST_OPTIONS],
};

type AnyOptions = ListOptions & ApplyOptions;

/**
 * Implements one of a descriptor's extra methods. With a subresource the object's name comes first;
 * without one, the method has the parameters of the standard verb.
 */
export function bindMethod(
  endpoint: Endpoint,
  method: string,
  { verb, subresource, input }: MethodDescriptor,
): UntypedMethod {
  const check = (options: unknown): void =>
    endpoint.checkOptions(method, options, KNOWN_OPTIONS[verb] ?? WRITE_OPTIONS);
  const isRead = verb === "get" || verb === "list";
  if (verb === "stream") {
    return (name: string, options: LogOptions = {}) =>
      interruptible(options?.signal, (signal) => {
        check(options);
        return streamText(endpoint, name, subresource, { ...options, signal });
      });
  }
  const send = async (
    name: string | undefined,
    options: AnyOptions = {},
    object: Body = {},
  ): Promise<unknown> => {
    check(options);
    const isOnCollection = !subresource && (verb === "list" || verb === "create");
    const target = isOnCollection ? {} : { name: name ?? object.metadata?.name, subresource };
    if (isRead) return endpoint.send({ verb, ...target, query: listQuery(options) }, options);
    if (verb === "patch") return sendPatch(endpoint, target, object, options);
    const typed = input ? withTypeMeta(object, input) : object;
    const body = input && name ? withName(typed, name) : typed;
    return verb === "apply"
      ? sendApply(endpoint, target, body, options)
      : sendWrite(endpoint, { verb, ...target, body }, options);
  };
  if (verb === "list" && !subresource) return (options?: AnyOptions) => send(undefined, options);
  if (isRead) return (name: string, options?: AnyOptions) => send(name, options);
  if (verb === "patch" || subresource)
    return (name = "", object?: Body, options?: AnyOptions) => send(name, options, object);
  return (object: Body, options?: AnyOptions) => send(undefined, options, object);
}

async function* streamText(
  endpoint: Endpoint,
  name: string,
  subresource: string | undefined,
  options: LogOptions,
): TextStream {
  const query = pick(options, LOG_PARAMETERS);
  const call = { verb: "get", name, subresource, query, headers: { accept: "*/*" } } as const;
  const { body } = await endpoint.transport.stream(endpoint.request(call, options));
  const decoder = new TextDecoder();
  for await (const chunk of body) {
    const text = decoder.decode(chunk, { stream: true });
    if (text) yield text;
  }
  const rest = decoder.decode();
  if (rest) yield rest;
}
