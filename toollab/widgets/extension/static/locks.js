// Does some work while no other tab of this site holds the same lock.

const DATABASE = "toollab-locks";

function opened(name) {
  return new Promise((resolve, reject) => {
    const opening = indexedDB.open(name);
    opening.onupgradeneeded = () => opening.result.createObjectStore(DATABASE);
    opening.onsuccess = () => resolve(opening.result);
    opening.onerror = () => reject(opening.error);
  });
}

// Tabs take turns at a store's transactions, and one lasts for as long as it has a request.
async function inATransaction(name, work) {
  const database = await opened(name);
  const store = database.transaction(DATABASE, "readwrite").objectStore(DATABASE);
  let isHeld = true;
  try {
    await new Promise((resolve, reject) => {
      const hold = () => {
        resolve();
        if (isHeld) store.count().onsuccess = hold;
      };
      store.count().onsuccess = hold;
      store.transaction.onabort = () => reject(store.transaction.error);
    });
    return await work();
  } finally {
    isHeld = false;
    database.close();
  }
}

// A browser has locks of its own only over HTTPS and on loopback, and not over a room's plain HTTP.
export const withLock = (name, work) => navigator.locks?.request(name, work) ?? inATransaction(DATABASE, work);

// A lock that is held for minutes has a database to itself, so that no save waits for it.
export const withLongLock = (name, work) => navigator.locks?.request(name, work) ?? inATransaction(`${DATABASE}-${name}`, work);
