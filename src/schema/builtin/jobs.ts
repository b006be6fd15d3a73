import { type Fault, fieldAt, fieldOf, invalid, isEqual, type Labels, required } from "../../core/index.js";
import { checkNameIfSet, checkNotNegative, checkUnchanged, faultIf, type KindRules } from "./checks.js";
import { scheduleRule, timeZoneRule } from "./cron.js";
import { type ApiObject, setAt, valueAt } from "./objects.js";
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

export const JOB: KindRules = {
  prepare(job, old) {
    if (old === undefined) addJobSelector(job);
  },
  check: (job, old) => [
    ...checkJobSpec(job["spec"], "spec"),
    ...checkSelector(job),
    ...(old ? [] : checkGeneratedSelector(job)),
    ...checkUnchanged(job, old, ["spec.selector", "spec.completionMode"]),
    // A suspended job may still be told where to run.
    ...checkUnchanged(job, old, [
      valueAt(old, "spec.suspend") ? "spec.template.spec.containers" : "spec.template",
    ]),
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
