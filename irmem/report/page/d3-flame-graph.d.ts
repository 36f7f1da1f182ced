// The package ships no types. These are the parts that flame.js uses.
declare module "d3-flame-graph" {
  export interface FlameNode<Data> {
    data: Data;
    highlight?: boolean;
  }

  export interface Chart<Data> {
    (selection: unknown): void;
    width(pixels: number): this;
    cellHeight(pixels: number): this;
    minFrameSize(pixels: number): this;
    inverted(isInverted: boolean): this;
    resetHeightOnZoom(resets: boolean): this;
    transitionDuration(milliseconds: number): this;
    setColorMapper(colour: (node: FlameNode<Data>) => string): this;
    setLabelHandler(label: (node: FlameNode<Data>) => string): this;
    setSearchMatch(matches: (node: FlameNode<Data>) => boolean): this;
    onHover(handle: (node: FlameNode<Data>) => void): this;
    onClick(handle: (node: FlameNode<Data>) => void): this;
    search(term: string): void;
  }

  export default function flamegraph<Data>(): Chart<Data>;
}
