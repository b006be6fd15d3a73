import { type Diagnostics, formatLocation, type Location } from "../../common/diagnostics.js";
import type { ConfigurationNames, ServiceReference, Webhook } from "./webhook.js";
import { argumentsOf } from "../code/arguments.js";
import { type CodeMarker, scanMarkers, type ScanRequest } from "../code/scan.js";
import { MarkerSyntaxError } from "../markers/grammar.js";
import { parseWebhookMarker } from "./marker.js";

export const WEBHOOK_EXAMPLE =
  "+kubebuilder:webhook:name=vmanor.farm.example.com,mutating=false,path=/validate-farm-example-com-v1-manor," +
  "groups=farm.example.com,versions=v1,resources=manors,verbs=create;update," +
  "failurePolicy=fail,sideEffects=None,admissionReviewVersions=v1";
const CONFIGURATION_EXAMPLE = "+kubebuilder:webhookconfiguration:mutating=true,name=farm";

export interface WebhookRequest extends ScanRequest {
  /** For the markers that name none. */
  service: ServiceReference;
}

export interface Webhooks {
  webhooks: Webhook[];
  names: ConfigurationNames;
  watchPaths: string[];
}

/** Collects the `+kubebuilder:webhook` and `+kubebuilder:webhookconfiguration` markers of code. */
export async function readWebhooks(request: WebhookRequest, diagnostics: Diagnostics): Promise<Webhooks> {
  const { markers, watchPaths } = await scanMarkers(request, diagnostics);
  const webhooks: Webhook[] = [];
  const names: ConfigurationNames = {};
  const places = new Map<string, Location>();
  const claim = (what: string, location: Location): void => {
    const earlier = places.get(what);
    if (earlier === undefined) return void places.set(what, location);
    diagnostics.error({
      location,
      message: `${what} is declared twice, also at ${formatLocation(earlier)}`,
      fix: "rename or remove one of them",
    });
  };

  for (const marker of markers) {
    const { name, text, location } = marker;
    try {
      if (name === "webhook") {
        const webhook = parseWebhookMarker(text, request.service);
        claim(`the ${phaseOf(webhook.mutating)} webhook ${webhook.name}`, location);
        webhooks.push(webhook);
      } else if (name === "webhookconfiguration") {
        const given = argumentsOf(text, { mutating: "boolean", name: "string" });
        if (given.mutating === undefined) throw new MarkerSyntaxError("mutating is missing");
        claim(`the name of the ${phaseOf(given.mutating)} configuration`, location);
        names[phaseOf(given.mutating)] = given.name || undefined;
      } else {
        reportMisspelling(marker, diagnostics);
      }
    } catch (error) {
      if (!(error instanceof MarkerSyntaxError)) throw error;
      const fix = `write it as ${name === "webhook" ? WEBHOOK_EXAMPLE : CONFIGURATION_EXAMPLE}`;
      diagnostics.error({ location, message: `+kubebuilder:${name}: ${error.message}`, fix });
    }
  }
  return { webhooks, names, watchPaths };
}

function phaseOf(mutating: boolean): keyof ConfigurationNames {
  return mutating ? "mutating" : "validating";
}

/** An error, since a validator that is left out admits everything. */
function reportMisspelling({ name, text, location }: CodeMarker, diagnostics: Diagnostics): void {
  if (!/^\+kubebuilder:\w*:(?:\w+=.*,)?mutating=/.test(text)) return;
  const meant = text.includes("verbs=") ? "webhook" : "webhookconfiguration";
  diagnostics.error({
    location,
    message: `unknown marker +kubebuilder:${name}`,
    fix: `did you mean +kubebuilder:${meant}?`,
  });
}
