// Package federate runs a plan over several sources.
//
// A plan that one source can run exactly, and cheaply, goes there whole. Any
// other runs in rounds, each of which decides as late as it can:
//
//  1. Settle: work whose inputs have all arrived is done locally, if its result
//     can help the rest. Empty results and scalar values go into the plan.
//  2. Offer keys: every table still to be read is offered the join keys of what
//     has arrived, and takes those that save more than they cost.
//  3. Cut: joins are regrouped by source, and the plan is cut into the parts
//     that each source runs exactly and more cheaply than the engine could.
//  4. Start the parts that have nothing to gain from waiting for the others.
//     A started part is a fragment, and a plan.Fetched takes its place.
//
// When no table is left, the engine runs the remaining plan, and the last
// fragment streams into it. Estimates only steer: every choice gives the same rows.
package federate
