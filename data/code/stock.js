// The items that should be ordered again, the most urgent first.
export function runningLow(items, days) {
  const low = [];
  for (const item of items) {
    const left = item.count / Math.max(item.soldPerDay, 0.1);
    if (left < days && !item.ordered) {
      low.push({ name: item.name, left: Math.floor(left) });
    }
  }
  return low.sort((a, b) => a.left - b.left);
}
