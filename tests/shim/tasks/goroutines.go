// A library whose goroutines compute on stacks that have no room for a signal frame.
package main

import "C"
import "sync"

//go:noinline
func fibonacci(n int) int {
	if n < 2 {
		return n
	}
	return fibonacci(n-1) + fibonacci(n-2)
}

//export compute
func compute() C.long {
	results := make([]int, 500)
	var group sync.WaitGroup
	for i := range results {
		group.Add(1)
		go func(result *int) {
			defer group.Done()
			*result = fibonacci(23)
		}(&results[i])
	}
	group.Wait()
	total := 0
	for _, result := range results {
		total += result
	}
	// This one is still running when the process exits.
	go fibonacci(60)
	return C.long(total)
}

func main() {}
