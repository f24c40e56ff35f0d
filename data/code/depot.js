export function runningLow(items, days)
{
    const low = [];
    for (const item of items)
    {
        if (item.retired) continue;  // no longer sold
        const left = item.count / Math.max(item.soldPerDay, 0.1);
        if (left <= days && !item.ordered) { low.push({name: item.name, left: Math.floor(left)}); }
    }
    return low.sort((a, b) => a.left - b.left);
}
