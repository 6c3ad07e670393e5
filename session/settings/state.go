package settings

import "sync"

// State is one session's settings. It is safe for concurrent use, since a
// running query may call set_config.
type State struct {
	initial *Values

	mu  sync.Mutex
	now Mark
}

// Mark is a State at one moment, to which a rollback returns.
type Mark struct {
	// current is in force. lasting lacks what ends with the transaction.
	current, lasting *Values
}

// NewState returns a state that starts from initial, to which RESET returns.
func NewState(initial *Values) *State {
	return &State{initial: initial, now: Mark{initial, initial}}
}

// Initial returns the values that the session started with.
func (s *State) Initial() *Values { return s.initial }

// Values returns the values in force.
func (s *State) Values() *Values { return s.Mark().current }

// Set changes a setting: to the end of the transaction if local, else for the session.
func (s *State) Set(name, text string, local bool) error {
	if setting := Lookup(name); setting != nil && setting.OfTransaction() {
		local = true
	}
	return s.change(local, func(v *Values) (*Values, error) { return v.With(name, text) })
}

// SetFact is Set for a setting that the server states.
func (s *State) SetFact(setting *Setting, text string, local bool) {
	_ = s.change(local, func(v *Values) (*Values, error) { return v.WithFact(setting, text), nil })
}

// ResetAll returns the settings to their initial values.
func (s *State) ResetAll() {
	_ = s.change(false, func(v *Values) (*Values, error) { return v.resetTo(s.initial), nil })
}

func (s *State) change(local bool, f func(*Values) (*Values, error)) (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	next := s.now
	if next.current, err = f(next.current); err != nil {
		return err
	}
	if !local {
		if next.lasting, err = f(next.lasting); err != nil {
			return err
		}
	}
	s.now = next
	return nil
}

// Mark returns the state as it is.
func (s *State) Mark() Mark {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.now
}

// Restore undoes the changes since m. As in PostgreSQL, a custom setting stays known once it was set.
func (s *State) Restore(m Mark) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.now = Mark{m.current.knowing(s.now.current), m.lasting.knowing(s.now.current)}
}

// Commit undoes the local changes.
func (s *State) Commit() {
	lasting := s.Mark().lasting
	s.Restore(Mark{lasting, lasting})
}
