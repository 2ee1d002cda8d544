import { type ReactNode, useId, useRef, useState } from "react";
import type { HostUi, SwitchProps } from "./ui-types.ts";

const classes = (ours: string, theirs: string | undefined): string => (theirs ? `${ours} ${theirs}` : ours);

/** The components that plugins get. The app's own stylesheet draws them. */
export const ui: HostUi = {
  Button: ({ variant = "default", size = "default", className, ...rest }) => (
    <button
      type="button"
      data-slot="button"
      data-variant={variant}
      data-size={size}
      className={classes("button", className)}
      {...rest}
    />
  ),
  Badge: ({ variant = "default", size = "default", className, ...rest }) => (
    <span
      data-slot="badge"
      data-variant={variant}
      data-size={size}
      className={classes("badge", className)}
      {...rest}
    />
  ),
  Switch,
  Input: ({ className, ...rest }) => (
    <input data-slot="input" className={classes("field", className)} {...rest} />
  ),
  Textarea: ({ className, ...rest }) => (
    <textarea data-slot="textarea" className={classes("field", className)} {...rest} />
  ),
  // biome-ignore lint/a11y/noLabelWithoutControl: the plugin supplies the text and the control
  Label: (props) => <label data-slot="label" {...props} />,
  Empty: (props) => <div data-slot="empty" {...props} />,
  EmptyHeader: (props) => <div data-slot="empty-header" {...props} />,
  EmptyTitle: (props) => <div data-slot="empty-title" {...props} />,
  EmptyContent: (props) => <div data-slot="empty-content" {...props} />,
  EmptyDescription: (props) => <p data-slot="empty-description" {...props} />,
  EmptyMedia: ({ variant = "default", ...rest }) => (
    <div data-slot="empty-media" data-variant={variant} {...rest} />
  ),
};

/** A span, as in T3 Code, beside a hidden checkbox that labels and forms work on. */
function Switch(props: SwitchProps): ReactNode {
  const { checked, defaultChecked, onCheckedChange, disabled, readOnly, required, name, id, ...span } = props;
  const [own, setOwn] = useState(defaultChecked ?? false);
  const [labelId, setLabelId] = useState<string>();
  const spareId = useId();
  const input = useRef<HTMLInputElement | null>(null);
  const isOn = checked ?? own;

  const findLabel = (element: HTMLInputElement | null): void => {
    input.current = element;
    const label = element?.labels?.[0];
    if (!label) return;
    label.id ||= spareId;
    setLabelId(label.id);
  };

  return (
    <>
      <span
        role="switch"
        data-slot="switch"
        tabIndex={disabled ? -1 : 0}
        aria-checked={isOn}
        aria-disabled={disabled}
        aria-readonly={readOnly}
        aria-required={required}
        aria-labelledby={span["aria-label"] ? undefined : labelId}
        {...span}
        className={classes("switch", span.className)}
        onClick={(event) => {
          span.onClick?.(event);
          // A label around it would click the checkbox a second time.
          event.preventDefault();
          input.current?.click();
        }}
        onKeyDown={(event) => {
          span.onKeyDown?.(event);
          if (event.key !== " " && event.key !== "Enter") return;
          event.preventDefault();
          input.current?.click();
        }}
      />
      <input
        ref={findLabel}
        type="checkbox"
        className="sr-only"
        tabIndex={-1}
        aria-hidden
        {...{ id, name, disabled, required }}
        checked={isOn}
        onClick={(event) => event.stopPropagation()}
        onChange={() => {
          if (readOnly) return;
          setOwn(!isOn);
          onCheckedChange?.(!isOn);
        }}
      />
    </>
  );
}
