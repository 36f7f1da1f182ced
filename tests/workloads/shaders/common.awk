# For the generators beside it, which write files into `folder`. Their choices come from a random
# generator of our own, so that every awk writes the same.

function pick(n) {
   seed = (seed * 75 + 74) % 65537
   return seed % n
}

function constant() {
   return sprintf("%d.%02d", pick(3), 1 + pick(99))
}

function start_file(name) {
   if (file)
      close(file)
   file = folder "/" name
}

function emit(line) {
   print line > file
}
