// A modal form that shows each fault beside its field. The browser's <dialog> holds the focus, and gives it back.
import { type ReactNode, type SyntheticEvent, useEffect, useId, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { faultsOf, type FieldFault } from "./faults.js";

export interface Field {
  /** The path in the object, by which faults find it. */
  path: string;
  label: string;
  hint: string;
  initial?: string;
  inputMode?: "numeric";
  choices?: readonly string[];
}

/** What the user entered, by path. */
export type Values = Readonly<Record<string, string>>;

interface FormDialogProps<T> {
  title: string;
  description: string;
  action: string;
  isDangerous?: boolean;
  fields: readonly Field[];
  /** Gives a value only if there are no faults. */
  check: (values: Values) => { value?: T | undefined; faults: readonly FieldFault[] };
  /** Resolves to a sentence that says what was done. */
  submit: (value: T) => Promise<string>;
  /** Gets that sentence, or nothing if the user cancelled. */
  onClose: (outcome?: string) => void;
}

export function FormDialog<T>(props: FormDialogProps<T>): ReactNode {
  const { title, description, action, isDangerous, fields, check, submit, onClose } = props;
  const id = useId();
  const dialog = useRef<HTMLDialogElement>(null);
  const outcome = useRef<string>(undefined);
  const [values, setValues] = useState<Values>(() =>
    Object.fromEntries(fields.map(({ path, initial = "" }) => [path, initial])),
  );
  // Undefined until the first attempt, so that nobody is corrected while still typing.
  const [faults, setFaults] = useState<readonly FieldFault[]>();
  const [isSending, setIsSending] = useState(false);
  useEffect(() => {
    dialog.current?.showModal();
    // So that typing 5 over a size of 1 does not make 15.
    dialog.current?.querySelector("input")?.select();
  }, []);

  const change = (path: string, text: string): void => {
    const next = { ...values, [path]: text };
    setValues(next);
    if (faults) setFaults(check(next).faults);
  };
  const showFaults = (found: readonly FieldFault[]): void => {
    // Rendered first, so that a screen reader reads the fault with its field.
    flushSync(() => setFaults(found));
    dialog.current?.querySelector<HTMLElement>("[aria-invalid=true]")?.focus();
  };
  const send = async (event: SyntheticEvent): Promise<void> => {
    event.preventDefault();
    if (isSending) return;
    const { value, faults: found } = check(values);
    showFaults(found);
    if (value === undefined) return;
    setIsSending(true);
    try {
      outcome.current = await submit(value);
      dialog.current?.close();
    } catch (error) {
      showFaults(faultsOf(error));
    } finally {
      setIsSending(false);
    }
  };
  const others = faults?.filter((fault) => !fields.some(({ path }) => path === fault.path));

  return (
    <dialog
      ref={dialog}
      aria-labelledby={`${id}-title`}
      aria-describedby={`${id}-description`}
      // A request that is under way cannot be taken back, so the dialog stays for its answer.
      closedby={isSending ? "none" : "closerequest"}
      onCancel={(event) => isSending && event.preventDefault()}
      onClose={() => onClose(outcome.current)}
    >
      <form noValidate onSubmit={(event) => void send(event)}>
        <div>
          <h2 id={`${id}-title`}>{title}</h2>
          <p id={`${id}-description`}>{description}</p>
        </div>
        {fields.map((field) => (
          <FieldInput
            key={field.path}
            field={field}
            value={values[field.path] ?? ""}
            faults={faults?.filter(({ path }) => path === field.path) ?? []}
            onChange={(text) => change(field.path, text)}
          />
        ))}
        {others?.map(({ path, message }) => (
          <p key={path + message} role="alert" className="banner">
            {path ? `${path}: ${message}` : message}
          </p>
        ))}
        <div className="buttons">
          <button
            type="button"
            aria-disabled={isSending}
            onClick={() => isSending || dialog.current?.close()}
          >
            Cancel
          </button>
          <button aria-disabled={isSending} className={isDangerous ? "primary danger" : "primary"}>
            {action}
          </button>
        </div>
      </form>
    </dialog>
  );
}

interface FieldInputProps {
  field: Field;
  value: string;
  faults: readonly FieldFault[];
  onChange: (text: string) => void;
}

function FieldInput({ field, value, faults, onChange }: FieldInputProps): ReactNode {
  const id = useId();
  const control = {
    id,
    value,
    onChange: (event: { target: { value: string } }) => onChange(event.target.value),
    "aria-invalid": faults.length > 0,
    "aria-describedby": `${id}-faults ${id}-hint`,
  };
  return (
    <div className="field">
      <label htmlFor={id}>{field.label}</label>
      <p id={`${id}-hint`}>{field.hint}</p>
      {field.choices ? (
        <select {...control}>
          {field.choices.map((choice) => (
            <option key={choice}>{choice}</option>
          ))}
        </select>
      ) : (
        <input
          {...control}
          inputMode={field.inputMode}
          autoComplete="off"
          autoCapitalize="none"
          spellCheck={false}
        />
      )}
      <div id={`${id}-faults`} aria-live="polite" className="faults">
        {faults.map(({ message }) => (
          <p key={message}>{message}</p>
        ))}
      </div>
    </div>
  );
}
