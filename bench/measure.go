package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"time"
)

// outcome is how one system did at one task.
type outcome struct {
	best time.Duration
	// failure is why there is no time. doubt is why the answer is not known to be right.
	failure, doubt error
}

var errUnchecked = errors.New("unchecked, since PostgreSQL gave no answer")

// compare times every workload on every system and prints the report.
// It fails if fedproxy failed a query or gave a wrong answer.
func (b *bench) compare(ctx context.Context) error {
	reference := &postgresClient{url: b.sources.postgres.url.String()}
	defer reference.Close()
	log.Print("asking PostgreSQL for the answers")
	reports := make([]*report, len(b.workloads))
	for i, name := range b.workloads {
		tasks, err := workloads[name](b, ctx, reference)
		if err != nil {
			return err
		}
		reports[i] = &report{workload: name, systems: b.systems, tasks: tasks, outcomes: map[string][]outcome{}}
	}
	for _, name := range b.systems {
		if err := b.measureSystem(ctx, name, reports); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}

	fmt.Printf("%s at scale %g, in MySQL %v; milliseconds, best of %d\n", b.suite, b.scale, b.inMySQL, b.repeats)
	var err error
	for _, r := range reports {
		err = errors.Join(err, r.print(os.Stdout), r.verdict())
	}
	return err
}

func (b *bench) measureSystem(ctx context.Context, name string, reports []*report) error {
	s, err := starters[name](b, ctx)
	if err != nil {
		return err
	}
	for _, r := range reports {
		outcomes := make([]outcome, len(r.tasks))
		// Pass 0 warms up. Whole passes, rather than one query many times, give a JVM longer to do so.
		for pass := 0; pass <= b.repeats && ctx.Err() == nil; pass++ {
			log.Printf("%s, %s: pass %d of %d", name, r.workload, pass, b.repeats)
			for i, t := range r.tasks {
				if outcomes[i].failure == nil {
					outcomes[i].add(b.measure(ctx, s, t), pass > 1)
				}
			}
		}
		r.outcomes[name] = outcomes
	}
	return errors.Join(context.Cause(ctx), s.stop())
}

// add takes in another run. A doubt stays, and so does a better time if keepBest is set.
func (o *outcome) add(run outcome, keepBest bool) {
	if keepBest {
		run.best = min(run.best, o.best)
	}
	if o.doubt != nil {
		run.doubt = o.doubt
	}
	*o = run
}

func (b *bench) measure(ctx context.Context, s system, t task) outcome {
	c, query, err := s.prepare(t)
	if err != nil {
		return outcome{failure: err}
	}
	limited, cancel := context.WithTimeout(ctx, b.timeout)
	defer cancel()
	start := time.Now()
	if t.rows > 0 {
		rows, err := c.count(limited, query)
		o := outcome{best: time.Since(start), failure: err}
		if err == nil && rows != t.rows {
			o.doubt = fmt.Errorf("got %d rows, want %d", rows, t.rows)
		}
		return o
	}
	got, err := c.ask(limited, query)
	o := outcome{best: time.Since(start), failure: err}
	if err == nil && t.want == nil {
		o.doubt = errUnchecked
	} else if err == nil {
		o.doubt = c.check(ctx, t.want, got)
	}
	return o
}
