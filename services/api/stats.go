package api

import (
	"context"

	"connectrpc.com/connect/v2"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
)

func (s *service) GetStats(context.Context, *pb.GetStatsRequest) (*pb.GetStatsResponse, error) {
	return nil, connect.NewError(connect.CodeUnimplemented, "statistics are not kept yet")
}
