import type { ComponentProps, ComponentType } from "react";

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

export interface HostUi {
  Button: ComponentType<ButtonProps>;
  Badge: ComponentType<BadgeProps>;
  Switch: ComponentType<SwitchProps>;
  Input: ComponentType<Omit<ComponentProps<"input">, "size">>;
  Textarea: ComponentType<ComponentProps<"textarea">>;
  Label: ComponentType<ComponentProps<"label">>;
  Empty: ComponentType<ComponentProps<"div">>;
  EmptyHeader: ComponentType<ComponentProps<"div">>;
  EmptyTitle: ComponentType<ComponentProps<"div">>;
  EmptyContent: ComponentType<ComponentProps<"div">>;
  EmptyDescription: ComponentType<ComponentProps<"p">>;
  EmptyMedia: ComponentType<EmptyMediaProps>;
}
