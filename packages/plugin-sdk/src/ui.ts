import type { ComponentProps } from "react";
import { host } from "./host.ts";

export interface ButtonProps extends ComponentProps<"button"> {
  variant?:
    | "default"
    | "destructive"
    | "destructive-outline"
    | "ghost"
    | "ghost-muted"
    | "ghost-destructive"
    | "link"
    | "outline"
    | "secondary"
    | "warning-outline";
  size?: "default" | "xs" | "sm" | "lg" | "xl" | "icon" | "icon-xs" | "icon-sm" | "icon-lg" | "icon-xl";
}

export interface BadgeProps extends ComponentProps<"span"> {
  variant?: "default" | "destructive" | "error" | "info" | "outline" | "secondary" | "success" | "warning";
  size?: "default" | "sm" | "lg";
}

export interface SwitchProps extends Omit<ComponentProps<"span">, "onChange"> {
  checked?: boolean;
  defaultChecked?: boolean;
  onCheckedChange?(checked: boolean): void;
  disabled?: boolean;
  readOnly?: boolean;
  required?: boolean;
  name?: string;
}

export interface EmptyMediaProps extends ComponentProps<"div"> {
  variant?: "default" | "icon";
}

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
