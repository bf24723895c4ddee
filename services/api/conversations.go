package api

import (
	"context"

	pb "github.com/roundtable/roundtable/pkg/gen/roundtable/v1"
	"github.com/roundtable/roundtable/pkg/journal"
)

func (s *service) ListConversations(ctx context.Context, req *pb.ListConversationsRequest) (*pb.ListConversationsResponse, error) {
	page, err := pageOf(req)
	if err != nil {
		return nil, err
	}
	conversations, next, err := s.Journal.Projections().Conversations(ctx, caller(ctx).Tenant, page)
	return &pb.ListConversationsResponse{Conversations: conversations, NextPageToken: pageToken(req, next)}, err
}

func (s *service) ListMessages(ctx context.Context, req *pb.ListMessagesRequest) (*pb.ListMessagesResponse, error) {
	if req.ConversationId == "" {
		return nil, invalid("conversation_id is required")
	}
	page, err := pageOf(req)
	if err == nil {
		_, err = s.conversation(ctx, req.ConversationId)
	}
	if err != nil {
		return nil, err
	}
	messages, next, err := s.Journal.Projections().Messages(ctx, req.ConversationId, page, journal.ReplyIn)
	return &pb.ListMessagesResponse{Messages: messages, NextPageToken: pageToken(req, next)}, err
}
