import { useLayoutEffect, useRef } from "react";

/** The newest `value`, for a callback that must itself stay the same. */
export function useLatest<T>(value: T): { readonly current: T } {
  const latest = useRef(value);
  useLayoutEffect(() => {
    latest.current = value;
  });
  return latest;
}
