export function nearlyEmpty(tanks, hours) {
  const due = [];
  for (const tank of tanks) {
    const time = tank.litres / Math.max(tank.burnRate, 0.1);
    if (time < hours && !tank.filling) {
      due.push({ label: tank.label, time: Math.floor(time) });
    }
  }
  return due.sort((x, y) => x.time - y.time);
}
