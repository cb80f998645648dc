import { Box3, Vector3 } from "three";
import { Queue } from "../../src/viewer/loading/queue";

/** The order in which files of these ranks, at these places along X, are asked for by an eye at `x`. */
export async function order(files: [name: string, rank: number, x: number][], x: number): Promise<string[]> {
  const asked: string[] = [];
  window.fetch = async (name) => {
    asked.push(`${name}`);
    return new Response("1");
  };
  const queue = new Queue(new Vector3(x, 0, 0), () => {}, console.error);
  queue.want(
    files.map(([file, rank, at]) => ({ file, rank, size: 1, place: new Box3().setFromArray([at, 0, 0]), accept() {} })),
  );
  await queue.settled();
  return asked;
}
