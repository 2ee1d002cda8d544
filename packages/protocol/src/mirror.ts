// A part is rendered in its plugin's frame. The app draws a copy, and sends the user's input back.

export const MIRROR_LIMITS = { nodes: 5000, depth: 100, copiesOfPiece: 4 } as const;

interface Placed {
  /** Stays the same for as long as the node lives. */
  id: number;
  /** 0 for a part's top elements, and 1 for whatever it draws through a portal. */
  parent: number;
}

export interface MirroredElement extends Placed {
  tag: string;
  svg: boolean;
  attributes: [name: string, value: string][];
  value?: string;
  checked?: boolean;
}

export type MirroredNode = MirroredElement | (Placed & { text: string }) | (Placed & { piece: string });

export interface Mirror {
  /** In document order. */
  nodes: MirroredNode[];
  /** The last event that this reflects. A field that was edited later keeps its own value. */
  seen: number;
  /** The node that the plugin asked to focus. */
  focus: number | null;
}

export interface ForwardedEvent {
  seq: number;
  /** Null for an event outside the plugin's parts, such as the press that closes a menu. */
  target: NodeAddress | null;
  related: NodeAddress | null;
  type: string;
  /** Keys, buttons, modifiers and coordinates. */
  init: Record<string, string | number | boolean>;
  /** The target's, if it is a field. */
  value?: string;
  selection?: [start: number, end: number];
  /** Where the target and its ancestors are in the app's window, innermost first. */
  boxes: [x: number, y: number, width: number, height: number][];
  viewport: [width: number, height: number];
}

export type NodeAddress = [instance: number, id: number];
