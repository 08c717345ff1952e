// The extension relies on this, which Chrome has and Node 20 lacks.
Promise.withResolvers ??= <Value>() => {
  const resolvers = {} as PromiseWithResolvers<Value>;
  resolvers.promise = new Promise((resolve, reject) => Object.assign(resolvers, { resolve, reject }));
  return resolvers;
};
