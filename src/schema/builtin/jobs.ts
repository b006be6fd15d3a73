import { type Fault, fieldAt, fieldOf, invalid, isEqual, type Labels, required } from "../../core/index.js";
import { isAtLeast, type KubernetesVersion } from "../kubernetes-version.js";
import { checkNameIfSet, checkNotNegative, checkUnchanged, faultIf, type KindRules } from "./checks.js";
import { scheduleRule, timeZoneRule } from "./cron.js";
import { type ApiObject, objectsAt, setAt, valueAt } from "./objects.js";
import { checkPodTemplate } from "./pods.js";
import { checkSelector } from "./workloads.js";

const TEMPLATE_LABELS = ["spec", "template", "metadata", "labels"];
const UID_LABEL = "batch.kubernetes.io/controller-uid";
/** Leaves room for the suffix of its jobs. */
const LONGEST_CRON_JOB_NAME = 52;

function checkJobSpec(spec: unknown, at: string): Fault[] {
  const counts = [
    "parallelism",
    "completions",
    "backoffLimit",
    "activeDeadlineSeconds",
    "ttlSecondsAfterFinished",
  ];
  return [
    ...checkNotNegative(spec, counts, `${at}.`),
    ...checkPodTemplate(fieldOf(spec, "template"), `${at}.template`),
    // Always is the default, so for a job it means that none was chosen.
    ...faultIf(
      valueAt(spec, "template.spec.restartPolicy") === "Always",
      required(`${at}.template.spec.restartPolicy`, 'valid values: "OnFailure", "Never"'),
    ),
  ];
}

function generatedLabelsOf({ metadata: { name = "", uid = "" } }: ApiObject): Labels {
  return { "controller-uid": uid, "job-name": name, [UID_LABEL]: uid, "batch.kubernetes.io/job-name": name };
}

/** Gives a job the selector and labels by which it finds its own pods. */
export function addJobSelector(job: ApiObject): void {
  if (valueAt(job, "spec.manualSelector")) return;
  const own = fieldAt(job, TEMPLATE_LABELS) as Labels | undefined;
  const merged = { ...generatedLabelsOf(job), ...own };
  setAt(job, TEMPLATE_LABELS, merged);
  const path = ["spec", "selector", "matchLabels", UID_LABEL];
  setAt(job, path, fieldAt(job, path) ?? job.metadata.uid);
  if (isEqual(job.metadata.labels, own)) job.metadata.labels = { ...merged };
}

function checkGeneratedSelector(job: ApiObject): Fault[] {
  if (valueAt(job, "spec.manualSelector")) return [];
  const generated = generatedLabelsOf(job);
  const selector = valueAt(job, "spec.selector");
  const isForeign = checkSelector(
    { ...job, spec: { template: { metadata: { labels: generated } } } },
    selector,
  );
  return [
    ...faultIf(isForeign.length > 0, invalid("spec.selector", selector, "`selector` not auto-generated")),
    ...Object.entries(generated).flatMap(([key, value]) => {
      const given = fieldAt(job, [...TEMPLATE_LABELS, key]);
      const rule = "is set by the server, unless `manualSelector` is true";
      return faultIf(given !== value, invalid(`${TEMPLATE_LABELS.join(".")}[${key}]`, given, rule));
    }),
  ];
}

/** A suspended job may still be told where to run and, from 1.36 on, with what resources. */
function checkTemplateUnchanged(
  job: ApiObject,
  old: ApiObject | undefined,
  kubernetes: KubernetesVersion,
): Fault[] {
  if (!valueAt(old, "spec.suspend")) return checkUnchanged(job, old, ["spec.template"]);
  const isResizable = isAtLeast(kubernetes, "1.36");
  const [before, after] = [old, job].map((each) =>
    objectsAt(each, "spec", "template", "spec", "containers").map((container) =>
      isResizable ? { ...container, resources: {} } : container,
    ),
  );
  return isEqual(before, after)
    ? []
    : checkUnchanged(job, old, [isResizable ? "spec.template.spec" : "spec.template"]);
}

export const JOB: KindRules = {
  prepare(job, old) {
    if (old === undefined) addJobSelector(job);
  },
  check: (job, old, kubernetes) => [
    ...checkJobSpec(job["spec"], "spec"),
    ...checkSelector(job),
    ...(old ? [] : checkGeneratedSelector(job)),
    ...checkUnchanged(job, old, ["spec.selector", "spec.completionMode"]),
    ...checkTemplateUnchanged(job, old, kubernetes),
  ],
};

export const CRON_JOB: KindRules = {
  check(cronJob, old) {
    const { name = "" } = cronJob.metadata;
    const at = "spec.jobTemplate.spec";
    const selector = valueAt(cronJob, `${at}.selector`);
    // What an older server took stays valid until it is changed.
    const changed = (path: string): unknown =>
      valueAt(cronJob, path) === valueAt(old, path) ? undefined : valueAt(cronJob, path);
    return [
      ...faultIf(
        old === undefined && name.length > LONGEST_CRON_JOB_NAME,
        invalid("metadata.name", name, `must be no more than ${LONGEST_CRON_JOB_NAME} characters`),
      ),
      ...checkNameIfSet("spec.schedule", changed("spec.schedule"), scheduleRule),
      ...checkNameIfSet("spec.timeZone", changed("spec.timeZone"), timeZoneRule),
      ...checkNotNegative(
        cronJob["spec"],
        ["startingDeadlineSeconds", "successfulJobsHistoryLimit", "failedJobsHistoryLimit"],
        "spec.",
      ),
      ...faultIf(selector, invalid(`${at}.selector`, selector, "`selector` will be auto-generated")),
      ...checkJobSpec(valueAt(cronJob, at), at),
    ];
  },
};
