package oracle

type subquery struct{}

type computation struct{ term *term }

func (s *scope) compute(*column) {}
