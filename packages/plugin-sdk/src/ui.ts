import { host } from "./host.ts";

export type { BadgeProps, ButtonProps, EmptyMediaProps, SwitchProps } from "./kit/ui-types.ts";

export const {
  Badge,
  Button,
  Empty,
  EmptyContent,
  EmptyDescription,
  EmptyHeader,
  EmptyMedia,
  EmptyTitle,
  Input,
  Label,
  Switch,
  Textarea,
} = host.ui;
